//! Conversions of floats that x86 code makes one by one or through a call, spelled so that vectors can make them.

use super::Emitter;
use crate::llvm::{Builder, FloatPredicate, IntPredicate, Opcode, Value};
use crate::read::contraction::is_x86;

/// Whether an instruction turns a float into an integer of up to 32 bits, and gives the nearest end for any other.
pub fn saturates(call: Value) -> bool {
    matches!(call.intrinsic(), Some("fptosi.sat" | "fptoui.sat"))
        && matches!(call.ty().int_bits(), Some(8 | 16 | 32))
        && matches!(call.operand(0).ty().float_bits(), Some(32 | 64))
}

/// Whether an instruction rounds a float to a whole number. Without SSE4.1, that is a call.
pub fn rounds(call: Value) -> bool {
    matches!(call.intrinsic(), Some("floor" | "ceil" | "trunc" | "round" | "roundeven" | "rint" | "nearbyint"))
        && matches!(call.ty().float_bits(), Some(32 | 64))
}

impl Emitter<'_> {
    /// The operand may be a vector.
    pub(super) fn converted(&self, source: Value, operands: &[Value]) -> Option<Value> {
        if self.vector_bytes == 0 || self.origin.has_excess_precision || !is_x86(self.builder.function) {
            None
        } else if saturates(source) {
            Some(saturated(self.builder, source, operands[0]))
        } else {
            let is_ours = self.wider.is_some() && rounds(source) && source.intrinsic() == Some("round");
            is_ours.then(|| rounded_away(self.builder, operands[0]))
        }
    }
}

fn saturated(builder: &Builder, source: Value, value: Value) -> Value {
    let (ty, bits) = (value.ty(), source.ty().int_bits().expect("an integer"));
    let is_signed = source.intrinsic() == Some("fptosi.sat");
    let (least, most) = if is_signed { (-1 << (bits - 1), (1 << (bits - 1)) - 1) } else { (0, (1i64 << bits) - 1) };
    let float = |number: i64| builder.spread(ty.lane().float(number as f64), ty);
    let keep_if = |test, value: Value, limit| builder.select(builder.compare_floats(test, value, limit), value, limit);
    // The largest integer that the float's significand holds.
    let lost = (64 - most.leading_zeros()).saturating_sub(if ty.lane().float_bits() == Some(32) { 24 } else { 53 });
    let number = if is_signed { builder.select(builder.is_number(value), value, float(0)) } else { value };
    let above = keep_if(FloatPredicate::OGT, number, float(least));
    let within = keep_if(FloatPredicate::OLT, above, float(most >> lost << lost));
    let opcode = if is_signed || bits < 32 { Opcode::FPToSI } else { Opcode::FPToUI };
    let whole = builder.cast(opcode, within, ty.with_lane(builder.function.int_type(32)));
    let result = builder.cast(Opcode::Trunc, whole, ty.with_lane(source.ty()));
    if lost == 0 {
        return result;
    }
    let is_beyond = builder.compare_floats(FloatPredicate::OGE, above, float(most + 1));
    builder.select(is_beyond, builder.spread(source.ty().int(most), result.ty()), result)
}

/// Each step is exact, so the result is the library's in every rounding mode. LLVM's own instructions add almost a half.
pub(super) fn rounded_away(builder: &Builder, value: Value) -> Value {
    let ty = value.ty();
    let float = |number: f64| builder.spread(ty.lane().float(number), ty);
    let call = |name, operands: &[Value]| builder.intrinsic(name, &[ty], operands);
    let size = call("fabs", &[value]);
    // An infinity has no fraction to work out, and to compare a NaN as a float would raise a flag.
    let integer = ty.with_lane(builder.function.int_type(ty.lane().float_bits().expect("a float")));
    let [bits, limit] = [size, float(2f64.powi(53))].map(|it| builder.cast(Opcode::BitCast, it, integer));
    let small = builder.select(builder.compare(IntPredicate::SLT, bits, limit), size, float(0.0));
    let fraction = builder.binary(Opcode::FSub, small, call("trunc", &[small]));
    let step =
        builder.select(builder.compare_floats(FloatPredicate::OGE, fraction, float(0.5)), float(1.0), float(0.0));
    call("copysign", &[builder.binary(Opcode::FAdd, call("trunc", &[size]), step), value])
}
