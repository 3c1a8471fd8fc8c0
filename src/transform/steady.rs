//! Rewrites that keep the back end from treating the copy's instructions otherwise than is wanted.

use super::Emitter;
use crate::llvm::{Opcode, Value};

impl Emitter<'_> {
    /// A sum of a product as one operation, if the original's would be fused wherever the processor can.
    ///
    /// The back end fuses only neighbours, and the copy's may be parted by hoisting or by a vectorizer. That would
    /// change the result's last bit.
    pub(super) fn fused(&self, source: Value, operands: &[Value]) -> Option<Value> {
        let opcode = source.opcode().filter(|opcode| matches!(opcode, Opcode::FAdd | Opcode::FSub))?;
        let is_product = |value: Value| value.opcode() == Some(Opcode::FMul) && value.allows_contraction();
        let is_neighbour = |value: Value| is_product(value) && value.block() == source.block();
        let at = match [0, 1].map(|at| is_neighbour(source.operand(at))) {
            [true, false] => 0,
            [false, true] => 1,
            _ => return None,
        };
        // Where it may regroup, the back end promises no bits anyway.
        let is_plain = source.allows_contraction() && !source.allows_reassociation();
        if !is_plain || source.operand(at).users().count() != 1 || !is_product(operands[at]) {
            return None;
        }
        let signed = |value: Value, side: usize| {
            if opcode == Opcode::FSub && side == 1 { self.builder.negate_float(value) } else { value }
        };
        let (product, term) = (operands[at], signed(operands[1 - at], 1 - at));
        // A negation that leaves the loop is no longer part of the operation, and would turn the sign of a NaN.
        let near = usize::from(product.operand(0).block() != Some(self.builder.block()));
        let factors = [signed(product.operand(near), at), product.operand(1 - near)];
        Some(self.builder.intrinsic("fmuladd", &[source.ty()], &[factors[0], factors[1], term]))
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
