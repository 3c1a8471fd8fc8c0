//! Finds loops of a copy that count through iterations which data lets the original skip.
//!
//! The original may skip nearly all of them, so such a copy could take any multiple of its time.

use super::bounds::Bounds;
use super::{Context, Lowering};
use crate::model::{Band, Flag, Leaf, LoopId, placed};

impl Lowering<'_> {
    /// Whether a loop with these bounds has iterations only for leaves that are yet to learn if they run.
    pub(super) fn counts_skipped_iterations(&self, band: &Band, bounds: &Bounds, context: &Context) -> bool {
        let (open, settled): (Vec<_>, Vec<_>) = placed(&band.body)
            .iter()
            .map(|placed| placed.leaf)
            .partition(|leaf| self.may_be_skipped(leaf, band, context));
        let is_as_long =
            |own: Bounds| own.when.is_empty() && (own.first, own.last) == (bounds.first.clone(), bounds.last.clone());
        !open.is_empty() && (settled.is_empty() || !self.bounds_for(&settled, band, context).is_some_and(is_as_long))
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
                && open.iter().any(|flag| is_outside(flag, id) && !context.mostly.contains(flag))
        })
    }
}
