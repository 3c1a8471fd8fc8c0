//! Square roots from the C library. The copy takes them with the instruction, which vectors have too, and notes whether
//! one was out of range. If so, one call behind the copy leaves the code in `errno`.

use super::Emitter;
use super::flow::when;
use crate::llvm::{IntPredicate, Opcode, Value};

impl Emitter<'_> {
    /// The operand may be a vector.
    pub(super) fn root(&mut self, call: Value, operand: Value) -> Value {
        let (builder, bit) = (self.builder, self.builder.function.int_type(1));
        let root = builder.intrinsic("sqrt", &[operand.ty()], &[operand]);
        let is_lost = builder.binary(Opcode::Xor, self.has_bits_of_nan(operand), self.has_bits_of_nan(root));
        let is_lost = match is_lost.ty().is_vector() {
            true => builder.intrinsic("vector.reduce.or", &[is_lost.ty()], &[is_lost]),
            false => is_lost,
        };
        let any = self.failed_root.map(|(any, _)| any).unwrap_or_else(|| {
            let any = builder.variable(bit);
            self.in_front(|builder| builder.store(bit.zero(), any));
            any
        });
        builder.store(builder.binary(Opcode::Or, builder.load(bit, any), builder.freeze(is_lost)), any);
        self.failed_root = Some((any, call));
        root
    }

    /// LLVM would turn a plain test of a root for NaN into one of its operand's sign, which raises a flag for a NaN.
    fn has_bits_of_nan(&mut self, value: Value) -> Value {
        let (builder, lane) = (self.builder, value.ty().lane());
        let word = builder.function.int_type(lane.float_bits().expect("a float"));
        let ty = value.ty().with_lane(word);
        let infinity = builder.cast(Opcode::BitCast, lane.float(f64::INFINITY), word);
        let infinity = builder.binary(Opcode::Or, infinity, builder.resize(self.hidden_zero(), word));
        let magnitude = builder.cast(Opcode::BitCast, builder.intrinsic("fabs", &[value.ty()], &[value]), ty);
        builder.compare(IntPredicate::SGT, magnitude, builder.spread(infinity, ty))
    }

    pub(super) fn report_failed_root(&mut self) {
        let (builder, Some((any, call))) = (self.builder, self.failed_root.take()) else { return };
        let callee = call.callee().expect("a call");
        when(builder, builder.load(builder.function.int_type(1), any), || {
            builder.call_like(callee, &[call.ty().float(-1.0)])
        });
    }
}
