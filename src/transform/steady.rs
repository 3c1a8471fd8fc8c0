//! Rewrites that keep the back end from treating the copy's instructions otherwise than is wanted.

use super::Emitter;
use crate::llvm::{Opcode, Value};
use crate::read::contraction::{can_fuse, fused_operand, is_product, is_sum};

/// How far the operands of a value are followed.
const DEEPEST: u32 = 8;

/// Whether a value may be a product of some kind, but for what the back end looks through when it fuses.
fn may_be_product(value: Value, depth: u32, counts: &dyn Fn(Value) -> bool) -> bool {
    match value.opcode() {
        Some(Opcode::FMul) => counts(value),
        Some(Opcode::FNeg | Opcode::FPExt | Opcode::Select | Opcode::Freeze)
            if value.ty().lane().float_bits().is_some() =>
        {
            depth == 0 || value.operands().any(|operand| may_be_product(operand, depth - 1, counts))
        }
        _ => false,
    }
}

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
        let near = usize::from(!self.follows_counter(product.operand(0), DEEPEST));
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
        let is_apart = |operand: Value| is_sum(source) && is_product(operand);
        operands.iter().map(|&operand| if is_apart(operand) { self.hidden(operand) } else { operand }).collect()
    }

    /// A value to store, rounded if it may be a product. The store may vanish, and a sum then take the product itself.
    pub(super) fn rounded(&mut self, value: Value) -> Value {
        if self.would_fuse_anew() && may_be_product(value, DEEPEST, &|_| true) {
            self.fenced(value)
        } else if may_be_product(value, DEEPEST, &|product| {
            product.allows_contraction() && !product.allows_reassociation()
        }) && can_fuse(self.builder.function)
        {
            self.hidden(value)
        } else {
            value
        }
    }

    /// The same bits, of which the back end knows nothing.
    fn hidden(&mut self, value: Value) -> Value {
        let (builder, Some(bits)) = (self.builder, value.ty().lane().float_bits()) else { return value };
        let ty = value.ty().with_lane(builder.function.int_type(bits));
        let zero = builder.spread(builder.resize(self.hidden_zero(), ty.lane()), ty);
        let same = builder.binary(Opcode::Or, builder.cast(Opcode::BitCast, value, ty), zero);
        builder.cast(Opcode::BitCast, same, value.ty())
    }

    /// Whether a value of the current block changes with its loop.
    fn follows_counter(&self, value: Value, depth: u32) -> bool {
        depth > 0
            && value.block() == Some(self.builder.block())
            && (value.opcode() == Some(Opcode::Phi)
                || value.operands().any(|operand| self.follows_counter(operand, depth - 1)))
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
