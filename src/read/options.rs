//! A setting such as `beta != 1` often decides on a short loop beside the nest's real work. One copy can serve every
//! setting if that branch stays in it.

use super::idioms::logical_operation;
use super::reader::Reader;
use super::survey;
use crate::llvm::{Block, Loop, Opcode, Value};
use crate::model::{LoopId, Symbol, Var, reached};
use itertools::Itertools;
use rustc_hash::FxHashSet as HashSet;

/// How deep "and", "or" and "not" are followed.
const MOST_NESTING: usize = 3;
/// How many values are searched for a remainder.
const MOST_SOURCES: usize = 12;

impl Reader<'_> {
    /// Whether an invariant branch decides only on loops that are shallower than one ahead of it or behind all its ways,
    /// and by more than their sizes. `behind` has the headers of the loops behind each way.
    pub(super) fn is_option(&mut self, id: LoopId, block: Block, behind: &[HashSet<Block>]) -> bool {
        let is_common = |header: &&Block| behind.iter().all(|headers| headers.contains(header));
        let (mut common, optional): (Vec<&Block>, Vec<&Block>) = behind.iter().flatten().partition(is_common);
        let order = self.shapes[id.index()].order.clone();
        let ahead = order.iter().take_while(|&&other| other != block);
        common.extend(ahead.filter(|&&other| !optional.is_empty() && self.inner_loop(id, other).is_some()));
        let depth = |headers: &[&Block]| {
            headers.iter().filter_map(|header| self.host.loop_of(**header)).map(survey::depth).max()
        };
        let Some(condition) = block.condition().filter(|_| depth(&optional) < depth(&common)) else { return false };
        let mut sizes = Vec::new();
        for &header in optional {
            let Some(trips) = self.inner_loop(id, header).and_then(|inner| self.trips(inner)) else { return false };
            sizes.extend(self.nest.symbols.parts(&(trips.last - trips.first)));
        }
        !self.tests_only(condition, &sizes, MOST_NESTING)
    }

    /// The loop that an invariant branch skips, if that takes the iterations which an unrolled one beside it leaves over.
    /// Round sizes have none, so the copy must serve both outcomes.
    pub(super) fn skipped_remainder(&mut self, id: LoopId, block: Block, behind: &[HashSet<Block>]) -> Option<LoopId> {
        let is_common = |header: &&Block| behind.iter().all(|headers| headers.contains(header));
        let own = self.inner_loop(id, *behind.iter().flatten().filter(|it| !is_common(it)).exactly_one().ok()?)?;
        let (natural, size) = (self.origin.loops[own.index()], |it: Loop| it.instructions().count());
        let has_unrolled = natural.parent()?.children().into_iter().any(|other| 2 * size(other) > 3 * size(natural));
        (has_unrolled && natural.children().is_empty()).then_some(())?;
        let test = self.edge(block, block.successors()[0]).as_sym(&self.nest.symbols).poly;
        let is_rounded = |value: Value| match value.opcode() {
            Some(Opcode::And | Opcode::URem | Opcode::SRem) => value.operand(1).is_constant(),
            _ => false,
        };
        let operands = |it: Value| it.operands().filter(move |_| !matches!(it.opcode(), None | Some(Opcode::Load)));
        let is_remainder =
            self.nest.symbols.has(&test, |symbol| matches!(symbol, Symbol::Div(_, by) if by.as_constant().is_some()))
                || reached(block.condition(), operands).take(MOST_SOURCES).any(is_rounded);
        is_remainder.then_some(own)
    }

    fn tests_only(&mut self, bit: Value, sizes: &[Var], nesting: usize) -> bool {
        if let Some((a, b, _)) = logical_operation(bit) {
            return nesting == 0 || [a, b].into_iter().all(|part| self.tests_only(part, sizes, nesting - 1));
        }
        match bit.opcode() {
            Some(Opcode::Freeze | Opcode::Xor) => nesting == 0 || self.tests_only(bit.operand(0), sizes, nesting - 1),
            Some(Opcode::ICmp) => bit.operands().any(|side| {
                let number = self.sym(side).number();
                self.nest.symbols.parts(&number).iter().any(|var| sizes.contains(var))
            }),
            _ => false,
        }
    }
}
