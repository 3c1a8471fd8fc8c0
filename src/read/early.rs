//! Finds the commonest obstacles ahead of the work of reading a body. Most nests of a real library have one.

use super::instructions::is_obstacle;
use super::reader::Reader;
use super::survey;
use crate::llvm::{Block, Loop, Opcode};
use crate::model::{LoopId, Refusal};
use itertools::Itertools;
use std::iter::successors;

impl Reader<'_> {
    /// Whether the copy has a loop, as far as the branches around it are settled.
    pub(super) fn is_kept(&self, id: LoopId) -> bool {
        let holds = |(outer, inner): (&LoopId, &LoopId)| {
            self.shapes[outer.index()].order.contains(&self.shapes[inner.index()].header)
        };
        self.shapes[id.index()].path.iter().tuple_windows().all(holds)
    }

    /// Fails for a loop that plainly has no count. A loop beside others may yet be left out.
    pub(super) fn check_counts_inside(&mut self, id: LoopId) -> Result<(), Refusal> {
        if self.is_sketch || !self.is_kept(id) {
            return Ok(());
        }
        let only_child = |natural: &Loop| natural.children().into_iter().exactly_one().ok();
        let loops = successors(Some(self.origin.loops[id.index()]), only_child);
        let mut ends =
            loops.filter_map(|natural| Some((natural, self.shapes[self.origin.id_of(natural)?.index()].exiting)));
        let odd = ends.find(|(natural, end)| end.condition().is_some_and(|test| survey::is_about_data(test, *natural)));
        odd.map_or(Ok(()), |(_, end)| Err(Refusal::UnknownTripCount(self.id(end.terminator()))))
    }

    /// Fails for a call or a trip count at which reading is sure to stop.
    pub(super) fn look_ahead(&mut self) -> Result<(), Refusal> {
        let ids = (0..self.shapes.len()).map(|at| LoopId(at as u8));
        let kept = ids.filter(|&id| !self.is_sketch && self.is_kept(id)).collect_vec();
        let blocks = kept.iter().flat_map(|id| self.shapes[id.index()].order.iter().copied());
        let mut calls = blocks.flat_map(Block::instructions).filter(|it| it.opcode() == Some(Opcode::Call));
        let excuses_calls = self.guesses.pure_calls || self.guesses.no_upkeep;
        if let Some(call) = calls.find(|&call| !excuses_calls && is_obstacle(call)) {
            return Err(Refusal::Call(self.id(call)));
        }
        let uncounted = kept.into_iter().find(|&id| self.trips(id).is_none());
        uncounted
            .map_or(Ok(()), |id| Err(Refusal::UnknownTripCount(self.id(self.shapes[id.index()].exiting.terminator()))))
    }
}
