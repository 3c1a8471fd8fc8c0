//! Integer divisions by an invariant, which x86 makes one by one. A product with the divisor's reciprocal and two shifts
//! give the same quotient in vectors, by the method of Granlund and Montgomery.

use super::Emitter;
use crate::llvm::{Builder, Loop, Opcode, Opcode::*, Value};
use crate::read::contraction::is_x86;

const BITS: i64 = 32;

/// Whether an instruction of a nest divides 32 bits by a value from outside it. LLVM sees to constants.
pub fn is_by_invariant(division: Value, root: Loop) -> bool {
    matches!(division.opcode(), Some(UDiv | SDiv | URem | SRem))
        && division.ty().int_bits() == Some(BITS as u32)
        && !division.operand(1).is_constant()
        && !root.defines(division.operand(1))
        && is_x86(root.header().function())
}

/// What follows from a divisor alone.
#[derive(Clone, Copy)]
pub struct Reciprocal {
    divisor: Value,
    factor: Value,
    shifts: [Value; 2],
}

impl Reciprocal {
    /// Zero counts as one, since the original would not come to divide by it.
    fn of(builder: &Builder, divisor: Value, is_signed: bool) -> Self {
        let (ty, wide, no) = (divisor.ty(), builder.function.int_type(64), builder.function.int_type(1).zero());
        let divisor = builder.freeze(divisor);
        let size = if is_signed { builder.intrinsic("abs", &[ty], &[divisor, no]) } else { divisor };
        let size = builder.intrinsic("umax", &[ty], &[size, ty.int(1)]);
        let unused = builder.intrinsic("ctlz", &[ty], &[builder.binary(Sub, size, ty.int(1)), no]);
        let log = builder.binary(Sub, ty.int(BITS), unused);
        let [size, wide_log] = [size, log].map(|it| builder.cast(ZExt, it, wide));
        let excess = builder.binary(Sub, builder.binary(Shl, wide.int(1), wide_log), size);
        let fraction = builder.binary(UDiv, builder.binary(Shl, excess, wide.int(BITS)), size);
        let factor = builder.binary(Add, builder.cast(Trunc, fraction, ty), ty.int(1));
        let first = builder.intrinsic("umin", &[ty], &[log, ty.int(1)]);
        Self { divisor, factor, shifts: [first, builder.binary(Sub, log, first)] }
    }
}

impl Emitter<'_> {
    /// The dividend may be a vector. Nothing here can trap, so it needs no mask.
    pub(super) fn by_reciprocal(&mut self, division: Value, dividend: Value) -> Option<Value> {
        (self.vector_bytes > 0 && is_by_invariant(division, self.origin.loops[0])).then_some(())?;
        let key @ (divisor, is_signed) = (division.operand(1), matches!(division.opcode(), Some(SDiv | SRem)));
        let known = self.reciprocals.get(&key).copied();
        let reciprocal = known.unwrap_or_else(|| self.in_front(|builder| Reciprocal::of(builder, divisor, is_signed)));
        self.reciprocals.insert(key, reciprocal);

        let (builder, ty) = (self.builder, dividend.ty());
        let wide = ty.with_lane(builder.function.int_type(64));
        let apply = |opcode: Opcode, a: Value, b: Value| builder.binary(opcode, a, builder.spread(b, a.ty()));
        let sign_of = |value: Value| apply(AShr, value, ty.lane().int(BITS - 1));
        let negated_if = |value: Value, sign: Value| apply(Sub, apply(Xor, value, sign), sign);
        let size = if is_signed { negated_if(dividend, sign_of(dividend)) } else { dividend };
        let [a, b] = [size, builder.spread(reciprocal.factor, ty)].map(|it| builder.cast(ZExt, it, wide));
        let high = builder.cast(Trunc, apply(LShr, apply(Mul, a, b), wide.lane().int(BITS)), ty);
        let rest = apply(LShr, apply(Sub, size, high), reciprocal.shifts[0]);
        let mut quotient = apply(LShr, apply(Add, rest, high), reciprocal.shifts[1]);
        if is_signed {
            quotient = negated_if(quotient, sign_of(apply(Xor, dividend, reciprocal.divisor)));
        }
        let is_remainder = matches!(division.opcode(), Some(URem | SRem));
        Some(if is_remainder { apply(Sub, dividend, apply(Mul, quotient, reciprocal.divisor)) } else { quotient })
    }
}
