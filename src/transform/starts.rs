//! Hides from LLVM's strength reduction where the accesses of an innermost loop start, and how long it is.
//!
//! It would give each address a counter of its own in every loop around, once for the vector loop and once for its
//! remainder. Those counters are spilled, and take more code than the loops themselves.

use super::Emitter;
use super::loops::LONGEST_UNROLLED;
use crate::llvm::{Opcode, Type, Value};
use crate::model::{Address, Block, CountedLoop, Heat, PITCH_BYTES, Place, Poly, ScalarId, Statement, Var, blocks};
use itertools::Itertools;

/// Intrinsics that return their argument and cost no instruction. Scalar evolution does not see through them.
const OPAQUE_POINTER: &str = "strip.invariant.group";
const OPAQUE_NUMBER: &str = "expect";

/// From so many rows of one array on, LLVM may gather from them.
const GATHERED_ROWS: usize = 3;

/// The accesses that differ by a constant at most.
#[derive(Clone)]
pub struct Start {
    /// Without that constant.
    address: Address,
    /// Its value in the first iteration, and the bytes from one iteration to the next.
    pointer: Value,
    step: i128,
}

/// The same for the slots of a buffer, which are counted in elements.
#[derive(Clone)]
pub struct SlotStart {
    scalar: ScalarId,
    ty: Type,
    /// Without its constant, and in the first lane.
    index: Poly,
    pointer: Value,
    step: i128,
}

/// With `keeps_rows`, only what is near enough to lie in the same row is taken off.
fn without_constant(address: &Address, keeps_rows: bool) -> Address {
    let constant = address.offset.constant_term();
    let near =
        if keeps_rows { (constant + PITCH_BYTES / 2).rem_euclid(PITCH_BYTES) - PITCH_BYTES / 2 } else { constant };
    Address { base: address.base, offset: &address.offset - near }
}

impl Emitter<'_> {
    pub(super) fn opaque(&self, number: Value) -> Value {
        self.builder.intrinsic(OPAQUE_NUMBER, &[number.ty()], &[number, number])
    }

    /// Emits the starts, ahead of the loop. The vectorizer cannot compare them, so the loop must be a parallel one, or
    /// one that it would not vectorize anyway: with rows side by side, or with a tile of registers.
    pub(super) fn starts(&mut self, own: &CountedLoop) -> Vec<Start> {
        let may_gather =
            self.has_gathers() && own.is_innermost() && matches!(own.heat, Heat::Warm | Heat::Scalar | Heat::Cold);
        // A short loop of constant length may be unrolled, and its accesses then merged with those of the loop around it.
        let is_short = (&own.last - &own.first).as_constant().is_some_and(|last| last < LONGEST_UNROLLED);
        let is_tile = own.is_innermost() && own.step == 1 && blocks(&own.body).any(|block| block.lanes.is_some());
        let is_open = (own.parallel || is_tile) && !own.has_constant_length();
        if self.setting.is_planned_again || !is_open && (is_short || !may_gather) {
            return Vec::new();
        }
        let is_in_lanes = |block: &Block, statement: &Statement| {
            let parts = || statement.polys().into_iter().flat_map(|poly| self.nest.symbols.parts(&poly));
            block.lanes.as_ref().is_some_and(|lanes| !is_tile || parts().contains(&lanes.counter))
        };
        let body =
            blocks(&own.body).flat_map(|block| block.statements.iter().filter(move |one| !is_in_lanes(block, one)));
        let walks = body.filter_map(Statement::place).filter_map(|place| {
            let Place::Memory(access) = place else { return None };
            let address = without_constant(&access.address, may_gather);
            let (step, rest) = address.offset.linear_in(own.counter)?;
            let first = Address { base: address.base, offset: rest + &own.first * &step };
            Some((address, step.as_constant().filter(|_| self.is_at_hand(&first.sum(), own))?, first, access.bytes))
        });
        let walks = walks.unique_by(|(address, ..)| address.clone()).collect_vec();
        let rows = walks.iter().map(|(address, ..)| address.base).counts();
        let is_gathered = |base: &Var| may_gather && rows[base] >= GATHERED_ROWS;
        if !is_open && !rows.keys().any(is_gathered) {
            return Vec::new();
        }
        let start = |(address, step, first, bytes): (Address, i128, Address, u32)| {
            let pointer = self.address(&first, bytes);
            let pointer = match is_gathered(&address.base) {
                true => self.of_unknown_object(pointer),
                false => self.builder.intrinsic(OPAQUE_POINTER, &[pointer.ty()], &[pointer]),
            };
            Start { address, pointer, step }
        };
        walks.into_iter().map(start).collect()
    }

    /// Emits the starts of the buffers, in a loop with vectors of its own.
    pub(super) fn slot_starts(&mut self, own: &CountedLoop) -> Vec<SlotStart> {
        let has_lanes = blocks(&own.body).any(|block| block.lanes.is_some());
        let is_open = own.is_innermost() && has_lanes && !own.has_constant_length();
        let walk = |block: &Block, statement: &Statement| {
            let Some(Place::Slot(scalar, index)) = statement.place() else { return None };
            let lane = block.lanes.as_ref().map(|lanes| lanes.counter);
            let is_near = |vars: &[Var]| vars.is_empty() || vars == lane.as_slice();
            let index = index.map(|monomial, factor| if is_near(monomial.vars()) { 0 } else { factor });
            let (step, rest) = index.linear_in(own.counter)?;
            let (first, ty) = (rest + &own.first * &step, self.origin.value(statement.like).ty());
            let is_of_lanes = self.nest.symbols.parts(&first).into_iter().any(|var| Some(var) == lane);
            (!is_of_lanes && self.is_at_hand(&first, own)).then_some(((*scalar, index), ty, first, step.as_constant()?))
        };
        let blocks = blocks(&own.body).filter(|_| is_open);
        let walks = blocks.flat_map(|block| block.statements.iter().filter_map(move |one| walk(block, one)));
        let walks = walks.unique_by(|(slots, ..)| slots.clone()).collect_vec();
        let start = |((scalar, index), ty, first, step)| {
            let pointer = self.locate(&Place::Slot(scalar, first), ty);
            let pointer = self.builder.intrinsic(OPAQUE_POINTER, &[pointer.ty()], &[pointer]);
            SlotStart { scalar, ty, index, pointer, step }
        };
        walks.into_iter().map(start).collect()
    }

    /// The address of a slot in the loop's body, if it has a start.
    pub(super) fn slot_since_start(&mut self, scalar: ScalarId, index: &Poly, ty: Type) -> Option<Value> {
        let (builder, (starts, count)) = (self.builder, self.scope.slot_starts.as_ref()?);
        let is_part = |start: &&SlotStart| start.index.terms().iter().all(|term| index.terms().contains(term));
        let starts = starts.iter().filter(|start| (start.scalar, start.ty) == (scalar, ty)).filter(is_part);
        let start = starts.max_by_key(|start| start.index.terms().len())?;
        let moved = builder.element(ty, start.pointer, builder.binary(Opcode::Mul, *count, self.constant(start.step)));
        Some(builder.element(ty, moved, self.number(&(index - &start.index))))
    }

    /// Whether an address can be computed ahead of the loop, and with no load but those that are made there anyway.
    fn is_at_hand(&self, sum: &Poly, own: &CountedLoop) -> bool {
        let symbols = &self.nest.symbols;
        let is_loaded = |var: &Var| !symbols.varies(*var) || own.preloads.contains(var);
        !sum.is_lost()
            && !symbols.has_data(sum)
            && !symbols.parts(sum).contains(&own.counter)
            && symbols.loads(sum).iter().all(is_loaded)
    }

    /// The last value of a counter that starts at zero.
    pub(super) fn last_count(&mut self, own: &CountedLoop) -> Value {
        let trips = &own.last - &own.first + 1;
        let (builder, value) = (self.builder, self.number(&trips));
        // What the guard has checked of an invariant one spares the vectorizer its test for short loops.
        let is_invariant = self.nest.symbols.loops(&trips).is_empty();
        let value = if is_invariant { value } else { self.opaque(value) };
        builder.binary(Opcode::Sub, value, self.constant(1))
    }

    /// An address in the loop's body, if it has a start. The count goes in elements of `unit` bytes where it can.
    pub(super) fn since_start(&self, address: &Address, unit: u32) -> Option<Value> {
        let (starts, count) = self.scope.starts.as_ref()?;
        let keys = [true, false].map(|keeps_rows| without_constant(address, keeps_rows));
        let start = keys.iter().find_map(|key| starts.iter().find(|start| start.address == *key))?;
        let constant = (&address.offset - &start.address.offset).constant_term();
        let (builder, unit) = (self.builder, if start.step % i128::from(unit) == 0 { unit } else { 1 });
        let index = builder.binary(Opcode::Mul, *count, self.constant(start.step / i128::from(unit)));
        let moved = builder.element(self.element_type(unit), start.pointer, index);
        Some(builder.element(self.element_type(1), moved, self.constant(constant)))
    }
}
