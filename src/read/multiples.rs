//! Reads the length of a slice as a whole number of rows.
//!
//! A walk up a column starts at `len - width + x`, and a walk down it at `x`. That both stay in column `x` shows only
//! once `len` is written as `width * (len / width)`. Each use of the length assumes that, so the guard checks it.

use super::reader::Reader;
use super::sym::Sym;
use crate::model::{LoopId, Poly, Symbol, Symbols, Var};
use itertools::Itertools;

/// The invariant that a trip count divides by a run-time step, with that step in the same unit.
fn length_and_pitch(count: &Poly, symbols: &Symbols) -> Option<(Var, Poly)> {
    symbols.parts(count).into_iter().filter(|&var| !symbols.varies(var)).find_map(|var| {
        let Symbol::Div(dividend, step) = &*symbols.get(var) else { return None };
        let rest = step.as_constant().is_none().then(|| dividend.divide(step).1)?;
        let length = rest.vars().exactly_one().ok().filter(|&length| !step.mentions(length))?;
        let unit = rest.linear_in(length)?.0.as_constant()?;
        Some((length, step.exact_div(unit.abs())?))
    })
}

impl Reader<'_> {
    /// Whether such a length lies between a store and another access to the same array.
    pub(super) fn walks_from_both_ends(&self) -> bool {
        let mut lengths = self.nest.loops.iter().filter_map(|own| length_and_pitch(&own.last, &self.nest.symbols));
        lengths.any(|(length, _)| {
            self.accesses().filter(|access| access.write).any(|store| {
                let mut others = self.accesses().filter(|other| other.address.base == store.address.base);
                others.any(|other| (&other.address.offset - &store.address.offset).mentions(length))
            })
        })
    }

    pub(super) fn find_multiples(&mut self) {
        let ids = (0..self.shapes.len()).map(|at| LoopId(at as u8));
        let kept = ids.filter(|&id| self.is_kept(id)).collect_vec();
        let counts = kept.into_iter().filter_map(|id| self.trips(id)).collect_vec();
        let found = counts.iter().filter_map(|trips| length_and_pitch(&trips.last, &self.nest.symbols));
        self.multiples = found.unique_by(|&(length, _)| length).collect();
        self.memory.forget();
        self.memory.outside.clear();
    }

    pub(super) fn in_whole_rows(&self, sym: Sym) -> Sym {
        let Some((length, pitch)) = self.multiples.iter().find(|(length, _)| sym.poly.as_var() == Some(*length)) else {
            return sym;
        };
        let whole = pitch * self.nest.symbols.div(&sym.poly, pitch);
        let gap = &whole - *length;
        Sym { poly: whole, ..sym }.assuming(-&gap).assuming(gap)
    }
}
