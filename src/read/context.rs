//! What the code in front of a nest has established: which way branches went, and what memory was loaded.

use super::control::is_dead_end;
use super::idioms::implied_bits;
use super::instructions::{Kind, classify};
use super::reader::{EarlierLoad, Reader};
use crate::llvm::{Block, Opcode, Value};
use crate::model::Symbol;
use itertools::Itertools;
use std::iter::successors;

/// How many blocks, and how many instructions, in front of the nest are looked at.
const DOMINATORS: usize = 12;
const INSTRUCTIONS: usize = 200;

impl Reader<'_> {
    /// A block in an earlier loop may be bypassed by that loop's own copy.
    fn stays_in_front(&self, block: Block) -> bool {
        self.host.loop_of(block).is_none_or(|around| around.contains(self.root.header()))
    }

    /// What a load from a field on the stack is likely to give: the value of the one store to it in front of the nest.
    pub(super) fn only_stored(&self, load: Value) -> Option<Value> {
        let (host, header) = (self.host, self.root.header());
        let field = |pointer: Value| match pointer.is_gep() && pointer.ty().is_pointer() {
            true => host.gep_offset(pointer).filter(|it| it.1.is_empty()).map(|it| (pointer.operand(0), it.0)),
            false => Some((pointer, 0)),
        };
        let (slot, at) = field(load.operand(0)).filter(|(slot, _)| slot.opcode() == Some(Opcode::Alloca))?;
        let may_write = |user: &Value| match classify(*user) {
            Kind::Store => field(user.operand(1)) == Some((slot, at)),
            Kind::Call | Kind::Bulk { .. } => {
                let is_later = |block| host.dominates(header, block) || is_dead_end(block, self.root);
                !user.block().is_some_and(is_later) && host.may_write_at(*user, load)
            }
            _ => false,
        };
        let pointers = slot.users().filter(|user| user.is_gep()).chain([slot]);
        let store = pointers.flat_map(Value::users).filter(may_write).exactly_one().ok()?;
        let is_in_front =
            |block| !self.root.contains(block) && host.dominates(block, header) && self.stays_in_front(block);
        let is_whole = store.opcode() == Some(Opcode::Store) && store.operand(0).ty() == load.ty();
        (is_whole && store.block().is_some_and(is_in_front)).then(|| store.operand(0)).filter(|it| !it.is_constant())
    }

    /// Lists the loads on the one way into the nest since the last call, which could have freed their memory.
    pub(super) fn list_earlier_loads(&mut self) {
        let only_predecessor = |block: &Block| block.predecessors().all_equal_value().ok();
        let blocks = successors(Some(self.shapes[0].preheader), only_predecessor).take(DOMINATORS);
        let blocks: Vec<_> = blocks.take_while(|&block| self.stays_in_front(block)).collect();
        let mut is_current = true;
        for load in
            blocks.into_iter().flat_map(|block| block.instructions().collect_vec().into_iter().rev()).take(INSTRUCTIONS)
        {
            match classify(load) {
                Kind::Load => {
                    let pointer = self.sym(load.operand(0));
                    let address = pointer.address().filter(|_| pointer.assumed.is_empty());
                    self.earlier_loads.extend(address.map(|address| EarlierLoad { address, load, is_current }));
                }
                Kind::Call | Kind::Lifetime { .. } => return,
                Kind::Store if self.guesses.no_cold_paths && load.operand(0).as_int() == Some(0) => {
                    let address = self.sym(load.operand(1)).address();
                    self.zeroed.extend(address);
                    is_current = false;
                }
                Kind::Store | Kind::Bulk { .. } => is_current = false,
                _ if load.is_atomic_or_volatile() => return,
                _ => {}
            }
        }
    }

    /// Fills [`super::Origin::earlier`]. The entry test of a loop has mostly just used such a value.
    pub(super) fn find_earlier_sizes(&mut self) {
        let symbols = &self.nest.symbols;
        let sizes = self.nest.loops.iter().flat_map(|own| [&own.first, &own.last]).flat_map(|it| symbols.loads(it));
        for var in sizes.unique().filter(|&var| !symbols.varies(var)) {
            let (Symbol::Loaded { address, test: None, .. }, Some(load)) = (&*symbols.get(var), symbols.load_of(var))
            else {
                continue;
            };
            let load = self.origin.value(load);
            let is_same = |it: &Value| it.opcode() == Some(Opcode::Load) && it.ty() == load.ty();
            let nearest = self.earlier_loads.iter().filter(|it| it.address == *address).map(|it| it.load).find(is_same);
            // Around an inner nest, LLVM passes the loads on through phis.
            let around = || {
                let blocks = self.host.dominators(self.root.header()).filter(|&it| self.stays_in_front(it));
                let loads = blocks.take(2 * DOMINATORS).flat_map(Block::instructions).filter(is_same);
                loads.filter(|_| self.root.parent().is_some()).find(|it| it.operand(0) == load.operand(0))
            };
            self.origin.earlier.extend(nearest.or_else(around).map(|it| (var, it)));
        }
    }

    /// The conditions of the branches that lead to the nest, and how they went.
    pub(super) fn decided_bits(&self) -> Vec<(Value, bool)> {
        let header = self.root.header();
        let only_way = |to: Block| to.predecessors().count() == 1 && self.host.dominates(to, header);
        let decided = |block: Block| {
            let (Some(condition), &[yes, no]) = (block.condition(), &block.successors()[..]) else { return None };
            (block.terminator().opcode() == Some(Opcode::Br) && (only_way(yes) || only_way(no)))
                .then(|| (condition, only_way(yes)))
        };
        self.host
            .dominators(header)
            .take(DOMINATORS)
            .filter(|&block| self.stays_in_front(block))
            .filter_map(decided)
            .flat_map(|(bit, set)| implied_bits(bit, set, 3))
            .collect()
    }

    pub(super) fn gather_facts(&mut self) {
        for (condition, set) in self.decided_bits() {
            let facts = self.established(condition, set);
            let symbols = &self.nest.symbols;
            self.nest.facts.extend(facts.into_iter().filter(|fact| symbols.loops(fact).is_empty()));
        }
    }
}
