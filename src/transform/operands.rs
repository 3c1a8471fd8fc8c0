//! Emits the guard's look at the operands of a nest, which must all lie in a range. It ends with the first row that does not.

use super::flow::{Branch, Repeat};
use super::{Emitter, hints};
use crate::llvm::{IntPredicate, Opcode, Value};
use crate::model::{Access, Scan, Survey};

impl Emitter<'_> {
    /// Whether each operand lies in the nest's range.
    pub(super) fn are_operands_in_range(&mut self, surveys: &[Survey]) -> Value {
        let (builder, nest) = (self.builder, self.nest);
        let operands = nest.operands.as_ref().expect("operands to look at");
        let excess = builder.variable(self.index_type());
        builder.store(self.constant(0), excess);
        for &value in operands.values.iter().filter(|&&value| nest.statement(value).is_none()) {
            self.note(self.value(value), excess);
        }
        surveys.iter().for_each(|survey| self.walk(&survey.loops, &survey.loads, excess));
        builder.compare(IntPredicate::SGE, builder.load(self.index_type(), excess), self.constant(0))
    }

    fn walk(&mut self, loops: &[Scan], loads: &[Access], excess: Value) {
        let builder = self.builder;
        let Some((scan, inner)) = loops.split_first() else {
            for access in loads {
                let ty = self.origin.value(access.source).ty();
                let element = builder.load(ty, self.address(&access.address, access.bytes));
                element.set_alignment(1);
                self.note(element, excess);
            }
            return;
        };
        let (first, last) = (self.number(&scan.first), self.number(&scan.last));
        let is_open = builder.compare(IntPredicate::SGE, builder.load(self.index_type(), excess), self.constant(0));
        let runs = builder.binary(Opcode::And, is_open, builder.compare(IntPredicate::SLE, first, last));
        let branch = Branch::open(builder, runs);
        self.scoped(|emitter| {
            let repeat = Repeat::open(builder, first, c"operand");
            emitter.bind(emitter.nest.symbols.counter(scan.counter), repeat.counter);
            emitter.hints.open(scan.counter);
            emitter.walk(inner, loads, excess);
            emitter.hints.close();
            hints::mark_helper_loop(builder.function, repeat.close(builder, last, 1));
        });
        branch.close(builder);
    }

    /// Makes `excess` negative if a number is out of range. Without their signs, floats are ordered as their bits are.
    fn note(&self, number: Value, excess: Value) {
        let (builder, word) = (self.builder, self.index_type());
        let exponent = self.nest.operands.as_ref().and_then(|operands| operands.exponent);
        let ty = builder.function.int_type(number.ty().float_bits().expect("a float"));
        let bits = |float: Value| {
            let all = builder.cast(Opcode::BitCast, builder.intrinsic("fabs", &[float.ty()], &[float]), ty);
            builder.resize(all, word)
        };
        let (least, most) = match (exponent, number.ty().float_bits()) {
            (Some(exponent), _) => (0.0, f64::from(exponent).exp2()),
            (None, Some(32)) => (f32::MIN_POSITIVE.into(), f32::MAX.into()),
            (None, _) => (f64::MIN_POSITIVE, f64::MAX),
        };
        let [least, own, most] = [number.ty().float(least), builder.freeze(number), number.ty().float(most)].map(bits);
        let mut room = builder.binary(Opcode::Sub, most, own);
        if exponent.is_none() {
            room = builder.binary(Opcode::Or, room, builder.binary(Opcode::Sub, own, least));
        }
        builder.store(builder.binary(Opcode::Or, builder.load(word, excess), room), excess);
    }
}
