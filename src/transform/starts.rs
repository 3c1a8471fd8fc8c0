//! Hides from LLVM's strength reduction where the accesses of an innermost loop start, and how long it is.
//!
//! It would give each address a counter of its own in every loop around, once for the vector loop and once for its
//! remainder. Those counters are spilled, and take more code than the loops themselves.

use super::Emitter;
use crate::llvm::{Opcode, Value};
use crate::model::{Address, CountedLoop, Place, Statement, Var, blocks};

/// Intrinsics that return their argument and cost no instruction. Scalar evolution does not see through them.
const OPAQUE_POINTER: &str = "strip.invariant.group";
const OPAQUE_NUMBER: &str = "expect";

/// The accesses that differ by a constant at most.
#[derive(Clone)]
pub struct Start {
    /// Without that constant.
    address: Address,
    /// Its value in the first iteration, and the bytes from one iteration to the next.
    pointer: Value,
    step: i128,
}

fn without_constant(address: &Address) -> Address {
    Address { base: address.base, offset: &address.offset - address.offset.constant_term() }
}

impl Emitter<'_> {
    pub(super) fn opaque(&self, number: Value) -> Value {
        self.builder.intrinsic(OPAQUE_NUMBER, &[number.ty()], &[number, number])
    }

    /// Emits the starts, ahead of the loop. The vectorizer cannot compare them, so the loop must be a parallel one.
    pub(super) fn starts(&mut self, own: &CountedLoop) -> Vec<Start> {
        let mut starts: Vec<Start> = Vec::new();
        let body = blocks(&own.body).filter(|block| block.lanes.is_none()).flat_map(|block| &block.statements);
        // A loop of constant length may be unrolled, and its accesses then merged with those of the loop around it.
        for place in body.filter_map(Statement::place).filter(|_| own.parallel && !own.has_constant_length()) {
            let Place::Memory(access) = place else { continue };
            let address = without_constant(&access.address);
            let Some((step, rest)) = address.offset.linear_in(own.counter) else { continue };
            let first = Address { base: address.base, offset: rest + &own.first * &step };
            let is_new = starts.iter().all(|start| start.address != address);
            if let Some(step) = step.as_constant().filter(|_| is_new && self.is_at_hand(&first, own)) {
                let pointer = self.address(&first, access.bytes);
                starts.push(Start {
                    address,
                    pointer: self.builder.intrinsic(OPAQUE_POINTER, &[pointer.ty()], &[pointer]),
                    step,
                });
            }
        }
        starts
    }

    /// Whether an address can be computed ahead of the loop, and with no load but those that are made there anyway.
    fn is_at_hand(&self, address: &Address, own: &CountedLoop) -> bool {
        let (symbols, sum) = (&self.nest.symbols, address.sum());
        let is_loaded = |var: &Var| !symbols.varies(*var) || own.preloads.contains(var);
        !sum.is_lost()
            && !symbols.has_data(&sum)
            && !symbols.parts(&sum).contains(&own.counter)
            && symbols.loads(&sum).iter().all(is_loaded)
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
        let ((starts, count), key) = (self.scope.starts.as_ref()?, without_constant(address));
        let start = starts.iter().find(|start| start.address == key)?;
        let (builder, unit) = (self.builder, if start.step % i128::from(unit) == 0 { unit } else { 1 });
        let index = builder.binary(Opcode::Mul, *count, self.constant(start.step / i128::from(unit)));
        let moved = builder.element(self.element_type(unit), start.pointer, index);
        Some(builder.element(self.element_type(1), moved, self.constant(address.offset.constant_term())))
    }
}
