//! Emits the guard's look at the operands of a nest, which must all be modest numbers.

use super::flow::{Branch, Repeat};
use super::{Emitter, hints};
use crate::llvm::{IntPredicate, Opcode, Value};
use crate::model::{Access, Scan, Survey};

impl Emitter<'_> {
    /// Whether no operand is NaN, or larger than two to the nest's exponent.
    pub(super) fn are_operands_modest(&mut self, surveys: &[Survey]) -> Value {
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
        let branch = Branch::open(builder, builder.compare(IntPredicate::SLE, first, last));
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

    /// Makes `excess` negative if a number is too large. Without their signs, floats are ordered as their bits are.
    fn note(&self, number: Value, excess: Value) {
        let (builder, word) = (self.builder, self.index_type());
        let exponent = self.nest.operands.as_ref().map_or(0, |operands| operands.exponent);
        let ty = builder.function.int_type(number.ty().float_bits().expect("a float"));
        let bits = |float: Value| {
            let all = builder.cast(Opcode::BitCast, builder.intrinsic("fabs", &[float.ty()], &[float]), ty);
            builder.resize(all, word)
        };
        let room = builder.binary(
            Opcode::Sub,
            bits(number.ty().float(f64::from(exponent).exp2())),
            bits(builder.freeze(number)),
        );
        builder.store(builder.binary(Opcode::Or, builder.load(word, excess), room), excess);
    }
}
