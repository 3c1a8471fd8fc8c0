//! What a leaf of a schedule computes and needs, and which iterations its loops stand for.

use super::{Array, Group, Leaf, LoopId, LoopSet, Nest, Poly, Predicate, Statement, Symbols, ValueId, Var};
use smallvec::SmallVec;

/// A leaf's counters in terms of loop variables.
pub struct Inverse {
    counters: Vec<(Var, Poly)>,
    /// The counters that the variables leave open.
    pub free: LoopSet,
    /// Forms in the variables that are zero where the leaf runs.
    pub equations: Vec<Poly>,
}

/// Most values of a large nest fail the test of one bit.
fn is_among(values: &[ValueId]) -> impl Fn(ValueId) -> bool + Copy {
    let bit = |value: ValueId| 1_u128 << (value.0 % u128::BITS);
    let bits = values.iter().fold(0, |bits, &value| bits | bit(value));
    move |value| bits & bit(value) != 0 && values.contains(&value)
}

impl Leaf {
    pub fn statements<'g>(&self, groups: &'g [Group]) -> impl Iterator<Item = (usize, &'g Statement)> + Clone {
        let mut own = groups[self.group].statements.iter();
        let is_local = self.statements.iter().all(|&value| own.any(|statement| statement.value == value));
        let groups = groups.iter().enumerate().skip(if is_local { self.group } else { 0 });
        let all = groups.flat_map(|(at, group)| group.statements.iter().map(move |one| (at, one)));
        let is_own = is_among(&self.statements);
        all.filter(move |(_, statement)| is_own(statement.value)).take(self.statements.len())
    }

    /// Its statements with their groups. Those from further out run only where its own group does.
    pub fn instances(&self, groups: &[Group]) -> Vec<(usize, Statement)> {
        let domain = Predicate { tests: groups[self.group].predicate().tests, flags: Vec::new() };
        let inside =
            |statement: &Statement| Statement { predicate: statement.predicate.and(&domain), ..statement.clone() };
        self.statements(groups).map(|(group, statement)| (group, inside(statement))).collect()
    }

    /// The values of the nest that it uses and does not compute.
    pub fn imports(&self, groups: &[Group], symbols: &Symbols) -> Vec<ValueId> {
        let (mut foreign, is_own) = (Vec::new(), is_among(&self.statements));
        self.statements(groups).for_each(|(_, statement)| {
            super::extend_unique(&mut foreign, statement.uses(symbols).iter().copied().filter(|&it| !is_own(it)));
        });
        let mut defined = SmallVec::<[ValueId; 16]>::new();
        let all = groups.iter().flat_map(|group| &group.statements).map(|statement| statement.value);
        let is_foreign = is_among(&foreign);
        all.filter(move |&value| is_foreign(value)).for_each(|value| defined.push(value));
        foreign.retain(|value| defined.contains(value));
        foreign
    }

    /// The arrays that it reads or writes, other than memory.
    pub fn arrays(&self, groups: &[Group], symbols: &Symbols) -> Vec<Array> {
        let scalars = self.statements(groups).filter_map(|(_, statement)| statement.scalar()).map(Array::Scalar);
        let values = self.imports(groups, symbols).into_iter().chain(self.exports.iter().copied());
        super::unique(scalars.chain(values.map(Array::Value)))
    }

    /// The counter that a loop steps through. Under a skew, that is the one which no other loop has to itself.
    pub fn walks(&self, symbols: &Symbols, var: LoopId) -> Option<LoopId> {
        let counters = symbols.loops(self.at.get(&var)?);
        let is_taken =
            |id| counters.len() > 1 && self.at.values().any(|other| symbols.loops(other) == LoopSet::of([id]));
        counters.iter().rev().find(|&id| !is_taken(id)).or(counters.iter().next_back())
    }

    /// Solves the functions of the given variables for the counters, if that needs no division.
    pub fn inverse(&self, nest: &Nest, vars: impl IntoIterator<Item = LoopId>) -> Option<Inverse> {
        let symbols = &nest.symbols;
        let free = LoopSet::of(nest.groups[self.group].loops.iter().copied());
        let mut inverse = Inverse { counters: Vec::new(), free, equations: Vec::new() };
        for var in vars {
            let zero = inverse.apply(symbols, self.at.get(&var)?) - symbols.counter(var);
            let mut open = inverse.free.iter().rev().filter(|&id| zero.mentions(symbols.counter(id))).peekable();
            if open.peek().is_none() {
                inverse.equations.push(zero.clone());
                continue;
            }
            let (id, value) = open.find_map(|id| {
                let (slope, rest) = zero.linear_in(symbols.counter(id))?;
                slope.as_constant().filter(|slope| slope.abs() == 1).map(|slope| (id, rest * -slope))
            })?;
            let counter = symbols.counter(id);
            inverse.counters.iter_mut().for_each(|(_, known)| *known = symbols.substitute(known, counter, &value));
            inverse.counters.push((counter, value));
            inverse.free = inverse.free.without(LoopSet::of([id]));
        }
        Some(inverse)
    }
}

impl Inverse {
    pub fn value(&self, var: Var) -> Option<Poly> {
        self.counters.iter().find(|(counter, _)| *counter == var).map(|(_, value)| value.clone())
    }

    pub fn apply(&self, symbols: &Symbols, poly: &Poly) -> Poly {
        symbols.rewrite(poly, &|var| self.value(var))
    }

    /// Whether the variables alone settle a counter.
    pub fn settles(&self, symbols: &Symbols, id: LoopId) -> bool {
        self.value(symbols.counter(id)).is_some_and(|value| symbols.loops(&value).iter().all(LoopId::is_variable))
    }
}
