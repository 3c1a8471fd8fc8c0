//! Finds loops of a copy that count through iterations which data lets the original skip.
//!
//! The original may skip nearly all of them, so such a copy could take any multiple of its time.

use super::bounds::Bounds;
use super::{Context, Lowering};
use crate::model::{Band, Flag, Leaf, LoopId, Poly, placed};
use crate::solver::domain;

impl Lowering<'_> {
    /// Whether a loop with these bounds has iterations only for leaves that are yet to learn if they run.
    pub(super) fn counts_skipped_iterations(&self, band: &Band, bounds: &Bounds, context: &Context) -> bool {
        let (open, settled): (Vec<_>, Vec<_>) = placed(&band.body)
            .iter()
            .map(|placed| placed.leaf)
            .partition(|leaf| self.may_be_skipped(leaf, band, context));
        // To count strips in the blocks that a deeper group leaves empty is little beside what that does in the others.
        let depth = |leaves: &[&Leaf]| leaves.iter().map(|leaf| self.groups[leaf.group].loops.len()).max();
        let is_minor = band.step > 1 && depth(&open) < depth(&settled);
        let is_as_long = |own: Bounds| {
            own.when.iter().all(|test| is_minor && !self.nest.symbols.loops(test).is_empty())
                && (own.first, own.last) == (bounds.first.clone(), bounds.last.clone())
        };
        !open.is_empty() && (settled.is_empty() || !self.bounds_for(&settled, band, context).is_some_and(is_as_long))
            || self.counts_for_embedded_leaves(band, bounds, context)
    }

    /// Whether a loop can be long although a test around it fails, because it also runs what stood before or behind it.
    fn counts_for_embedded_leaves(&self, band: &Band, bounds: &Bounds, context: &Context) -> bool {
        let symbols = &self.nest.symbols;
        let stepped = |leaf: &Leaf| symbols.loops(&leaf.at[&band.var]);
        let (embedded, stepping): (Vec<_>, Vec<_>) =
            placed(&band.body).iter().map(|placed| placed.leaf).partition(|leaf| stepped(leaf).is_empty());
        if embedded.is_empty() || stepping.is_empty() {
            return false;
        }
        // One iteration at each end may belong to embedded leaves.
        let long = [&context.known.tests[..], &[&bounds.last - &bounds.first - 2]].concat();
        let is_around = |test: &Poly| {
            let mut loops = stepping.iter().flat_map(|leaf| stepped(leaf).iter());
            !symbols.loops(test).is_empty() || loops.any(|id| self.nest.at(id).predicate.tests.contains(test))
        };
        let may_fail = |test: &Poly| is_around(test) && !domain::implies(symbols, &long, test, self.budget);
        self.bounds_for(&stepping, band, context).is_some_and(|own| own.when.iter().any(may_fail))
    }

    /// Whether a loop steps through a loop of the nest that a flag can skip, and stands outside the test of that flag.
    fn may_be_skipped(&self, leaf: &Leaf, band: &Band, context: &Context) -> bool {
        let is_outside = |flag: &Flag, id: LoopId| {
            let mut inside = self.groups.iter().filter(|group| group.loops.contains(&id));
            !inside.any(|group| group.statements.iter().any(|one| one.value == flag.0))
        };
        let open = self.groups[leaf.group].predicate().beyond(&context.known).flags;
        let mut stepped = self.nest.symbols.loops(&leaf.at[&band.var]).iter();
        stepped.any(|id| {
            !self.nest.at(id).predicate.flags.is_empty()
                && open
                    .iter()
                    .any(|flag| is_outside(flag, id) && !context.mostly.iter().any(|it| it.flags.contains(flag)))
        })
    }
}
