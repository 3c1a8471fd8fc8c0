//! A loop such as `for j in max(0, i - r)..=min(n - 1, i + r)` goes through a window that slides with `i`. If it counts
//! from `i`, it is a loop over taps, which can move outside `i` and leave that loop its full length.

use super::reader::{Reader, Windows};
use crate::llvm::Value;
use crate::model::{Access, LoopId, Poly, Statement, Symbol, Var};
use crate::solver::domain::slope;
use itertools::Itertools;

impl Reader<'_> {
    /// The loops that are windows, each with the one that it slides with.
    pub(super) fn find_windows(&self) -> Windows {
        let (nest, symbols) = (&self.nest, &self.nest.symbols);
        let slides = |inner: LoopId, outer: LoopId| {
            let [own, other] = [inner, outer].map(|id| symbols.counter(id));
            let follows = |sign: i128| {
                nest.bounds(inner).iter().any(|it| [own, other].map(|var| slope(it, var)) == [sign, -sign])
            };
            let steps = |access: &Access| [own, other].map(|var| Some(access.address.sum().linear_in(var)?.0));
            // In a banded matrix, the two counters are a row and a column.
            let is_along = |steps: [Option<Poly>; 2]| matches!(steps, [Some(a), Some(b)] if a.is_zero() || b.is_zero() || (&a + &b).is_zero());
            let inside = nest.groups.iter().filter(|group| group.loops.contains(&inner)).flat_map(|it| &it.statements);
            follows(1) && follows(-1) && inside.flat_map(Statement::accesses).map(steps).all(is_along)
        };
        let ids = (0..nest.loops.len()).map(|at| LoopId(at as u8)).filter(|&id| self.origin.counters.contains_key(&id));
        let mut found =
            ids.filter_map(|id| Some((id, symbols.loops(&nest.at(id).first).iter().find(|&outer| slides(id, outer))?)));
        std::array::from_fn(|_| found.next())
    }

    /// Where the slices start that a counter runs through, if that is a cut-off index, as in `x[i.saturating_sub(r)..]`.
    /// A loop that counts from there has addresses without it.
    pub(super) fn start_of_slice(&mut self, id: LoopId, counter: Value) -> Option<Poly> {
        let natural = self.origin.loops[id.index()];
        let slices = counter.users().filter(|it| it.is_gep() && natural.defines(*it)).map(|it| it.operand(0));
        let slices = slices.filter(|&it| self.root.defines(it) && !natural.defines(it)).collect_vec();
        let start = |slice: Value| {
            let (offset, symbols) = (self.sym(slice).poly, &self.nest.symbols);
            let is_cut_off = |&var: &Var| {
                symbols.varies(var) && !symbols.has_data(&var.into()) && matches!(*symbols.get(var), Symbol::Max(..))
            };
            offset.vars().filter(is_cut_off).exactly_one().ok()
        };
        slices.into_iter().map(start).all_equal_value().ok()?.map(Poly::from)
    }

    /// What a loop counts from.
    pub(super) fn window_start(&self, id: LoopId) -> Poly {
        let window = self.guesses.windows.into_iter().flatten().find(|window| window.0 == id);
        window.map_or(Poly::ZERO, |(_, outer)| self.nest.symbols.counter(outer).into())
    }
}
