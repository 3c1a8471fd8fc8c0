//! Keeps LLVM from gathering and scattering in a copy. It takes both to be cheap, and they are several times as slow as
//! scalar code on many processors.

use super::Emitter;
use crate::llvm::{Opcode, Value};
use crate::model::{Access, CountedLoop, Statement, blocks};

/// The vectorizer reads up to every eighth element with shuffles.
const MOST_SHUFFLED: i128 = 8;

impl Emitter<'_> {
    pub(super) fn has_gathers(&self) -> bool {
        self.vector_bytes >= 32
    }

    /// Whether the loop vectorizer could reach some of a loop's elements in no other way.
    pub(super) fn would_gather(&self, own: &CountedLoop) -> bool {
        let symbols = &self.nest.symbols;
        let accesses = || blocks(&own.body).flat_map(|block| &block.statements).flat_map(Statement::accesses);
        let step =
            |access: &Access| access.address.offset.linear_in(own.counter).and_then(|(step, _)| step.as_constant());
        let stores_beside = |access: &Access| {
            let is_beside = |other: &&Access| {
                let gap = other.address.beyond(&access.address);
                other.write && gap.zip(step(access)).is_some_and(|(gap, step)| gap.abs() < step.abs())
            };
            accesses().filter(is_beside).count() as i128
        };
        let is_scattered = |access: &Access| {
            // Stores must leave no gaps.
            let elements = if access.write { stores_beside(access) } else { MOST_SHUFFLED };
            symbols.parts(&access.address.base.into()).contains(&own.counter)
                || step(access).is_none_or(|step| step.abs() > elements * i128::from(access.bytes))
        };
        // The parts of one element make a vector as they lie, where those of several would be picked out one by one.
        let has_parts = || accesses().any(|access| access.write && access.bytes >= 4 && stores_beside(access) >= 4);
        let is_uneven = |access: &Access| step(access).is_some_and(|step| step.unsigned_abs().count_ones() > 1);
        own.is_innermost()
            && (self.has_gathers() && accesses().any(is_scattered) || accesses().any(is_uneven) && has_parts())
    }

    /// Loads side by side become one gather only if they are known to lie in one object.
    pub(super) fn of_unknown_object(&self, pointer: Value) -> Value {
        let (builder, function) = (self.builder, self.builder.function);
        let number = builder.cast(Opcode::PtrToInt, pointer, function.int_type(function.pointer_bits()));
        builder.cast(Opcode::IntToPtr, self.opaque(number), pointer.ty())
    }
}
