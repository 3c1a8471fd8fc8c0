//! Rewrites that keep the back end from treating the copy's instructions otherwise than is wanted.

use super::Emitter;
use crate::llvm::{Opcode, Value};
use crate::read::contraction::{fused_operand, is_product, is_sum};

impl Emitter<'_> {
    /// A sum of a product as one operation, if the original's is fused. The operands may be vectors.
    ///
    /// The back end fuses only neighbours, and the copy's may be parted by hoisting or by a vectorizer. That would
    /// change the result's last bit.
    pub(super) fn fused(&self, source: Value, operands: &[Value]) -> Option<Value> {
        let at = fused_operand(source).filter(|&at| is_product(operands[at]))?;
        let signed = |value: Value, side: usize| {
            if source.opcode() == Some(Opcode::FSub) && side == 1 { self.builder.negate_float(value) } else { value }
        };
        let (product, term) = (operands[at], signed(operands[1 - at], 1 - at));
        // A negation that leaves the loop is no longer part of the operation, and would turn the sign of a NaN.
        let near = usize::from(product.operand(0).block() != Some(self.builder.block()));
        let factors = [signed(product.operand(near), at), product.operand(1 - near)];
        let ty = if term.ty().is_vector() { term.ty() } else { product.ty() };
        Some(self.builder.intrinsic(
            "fmuladd",
            &[ty],
            &[factors[0], factors[1], term].map(|one| self.builder.spread(one, ty)),
        ))
    }

    /// The operands for a sum that the original does not fuse, with each product rounded first. They may be vectors.
    ///
    /// The copy may bring a product and a sum together that were apart. Dropping `contract` would not do, since
    /// `-ffp-contract=fast` fuses without it.
    pub(super) fn unfused(&mut self, source: Value, operands: &[Value]) -> Vec<Value> {
        let builder = self.builder;
        let round = |&operand: &Value| {
            let Some(bits) = operand.ty().lane().float_bits().filter(|_| is_sum(source) && is_product(operand)) else {
                return operand;
            };
            let ty = operand.ty().with_lane(builder.function.int_type(bits));
            let zero = builder.spread(builder.resize(self.hidden_zero(), ty.lane()), ty);
            let same = builder.binary(Opcode::Or, builder.cast(Opcode::BitCast, operand, ty), zero);
            builder.cast(Opcode::BitCast, same, operand.ty())
        };
        operands.iter().map(round).collect()
    }

    /// A value to store. If it may be what was just loaded, the back end would store it under a mask, which takes
    /// many times as long on some processors.
    pub(super) fn unmasked(&self, value: Value) -> Value {
        let is_load = |value: &Value| value.opcode() == Some(Opcode::Load);
        if value.opcode() != Some(Opcode::Select) || !value.operands().skip(1).any(|side| is_load(&side)) {
            return value;
        }
        let hide = |(at, side): (usize, Value)| if at > 0 && is_load(&side) { self.builder.freeze(side) } else { side };
        self.builder.copy(value, &value.operands().enumerate().map(hide).collect::<Vec<_>>())
    }
}
