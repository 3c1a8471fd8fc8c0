//! Tests that hold entries of tables, such as the bound `k < depth[i]` or the condition `x + dx[t] >= 0`.
//!
//! The nest loads such an entry in each iteration of its loop, whose bounds are invariant, and never writes it. So the
//! guard can walk the table for its least and its greatest entry, and the copy may load an entry wherever it is in range.

use super::{LoopId, Nest, Poly, Symbol, Symbols, Var};

/// What the guard finds out about all entries of a table.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Statistic {
    Least,
    Greatest,
    /// It may wrap, so it serves only decisions about speed.
    Total,
}

impl Symbols {
    /// Whether a variable is a loaded integer that changes with a loop.
    pub fn is_entry(&self, var: Var) -> bool {
        self.varies(var) && matches!(*self.get(var), Symbol::Loaded { pointer: false, test: None, .. })
    }

    pub fn entries(&self, poly: &Poly) -> impl Iterator<Item = Var> {
        poly.vars().filter(|&var| self.is_entry(var))
    }

    pub fn has_entries(&self, poly: &Poly) -> bool {
        self.entries(poly).next().is_some()
    }

    /// Whether a form has an entry that changes with a loop.
    pub fn has_entries_of(&self, poly: &Poly, id: LoopId) -> bool {
        self.entries(poly).any(|var| self.var_loops(var).contains(id))
    }

    pub fn statistic(&self, entry: Var, statistic: Statistic) -> Var {
        self.var(Symbol::Statistic(entry, statistic))
    }

    pub fn has_statistics(&self, poly: &Poly) -> bool {
        self.has(poly, |symbol| matches!(symbol, Symbol::Statistic(..)))
    }

    /// An affine test that holds wherever the given one does.
    pub fn relaxed(&self, test: &Poly) -> Poly {
        test.replace(|var| {
            let is_rising = self.is_entry(var).then(|| test.linear_in(var))??.0.leading().1 > 0;
            Some(self.statistic(var, if is_rising { Statistic::Greatest } else { Statistic::Least }).into())
        })
    }
}

impl Nest {
    /// The loop that walks the table of an entry.
    pub fn loop_of_entry(&self, entry: Var) -> LoopId {
        self.symbols.var_loops(entry).iter().next().expect("an entry")
    }

    /// Tests under which a load, in any variables, reads an entry of the given table.
    pub fn within_table(&self, load: Var, table: Var) -> Option<Vec<Poly>> {
        let (symbols, id) = (&self.symbols, self.loop_of_entry(table));
        let (Symbol::Loaded { address, bits, .. }, Symbol::Loaded { address: own, bits: own_bits, .. }) =
            (&*symbols.get(load), &*symbols.get(table))
        else {
            return None;
        };
        let (stride, start) = own.offset.linear_in(symbols.counter(id))?;
        let index = (&address.offset - start).exact_div(stride.as_constant()?)?;
        let tests = [&index - &self.at(id).first, &self.at(id).last - &index];
        ((address.base, bits) == (own.base, own_bits) && symbols.is_affine(&index))
            .then(|| tests.iter().flat_map(|test| symbols.conjuncts(test)).collect())
    }
}
