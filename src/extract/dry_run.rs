//! Finds out at run time whether a column reads anything of a work array that an earlier one left there.
//!
//! All columns use the same subscripts, so it is enough to go through those of one, without data, and to mark each
//! element. One that is read and never written, such as a border, is copied to all columns of the buffer.

use super::proof::Tests;
use crate::llvm::{IntPredicate, Opcode, Value};
use crate::model::{LoopId, Poly, Var};
use crate::transform::flow::{Repeat, when};
use crate::transform::mark_helper_loop;

/// The bits of an element's mark. A read counts only if it may come before the first write.
const SURELY_WRITTEN: i64 = 1;
const MAYBE_WRITTEN: i64 = 2;
const SURELY_READ: i64 = 4;
const MAYBE_READ: i64 = 8;

/// A load or a store of the array, in the order of the source.
pub struct Visit {
    /// The loops around it within a column, each with the tests under which it starts.
    pub loops: Vec<(LoopId, Vec<Poly>)>,
    pub tests: Vec<Poly>,
    /// In elements.
    pub index: Poly,
    pub writes: bool,
    /// Whether each column makes it wherever the tests pass.
    pub is_sure: bool,
}

pub struct DryRun<'a> {
    pub tests: Tests<'a>,
    pub element_bytes: u32,
    /// The array, the offset of the first element that is used, and the bytes from there on.
    pub array: [Value; 3],
    /// The buffer, and its columns.
    pub buffer: [Value; 2],
    /// As many bytes as one column has.
    pub marks: Value,
}

impl DryRun<'_> {
    pub fn emit(&self, visits: &[Visit]) {
        let (builder, [base, start, bytes], [buffer, columns]) = (self.tests.builder, self.array, self.buffer);
        let (function, word) = (builder.function, bytes.ty());
        let (byte, element) = (function.int_type(8), function.int_type(8 * self.element_bytes));
        let arguments = [self.marks, byte.zero(), bytes, function.int_type(1).zero()];
        builder.intrinsic("memset", &[self.marks.ty(), word], &arguments);
        self.walk(visits, &[]);

        let last = |count| builder.binary(Opcode::Sub, count, word.int(1));
        self.repeat(word.zero(), last(self.elements(bytes)), |at| {
            let mark = builder.load(byte, builder.element(byte, self.marks, at));
            when(builder, builder.compare(IntPredicate::UGE, mark, byte.int(SURELY_READ)), || {
                self.tests.require(IntPredicate::EQ, mark, byte.int(SURELY_READ | MAYBE_READ));
                let value = builder.load(element, builder.element(element, builder.element(byte, base, start), at));
                value.set_alignment(1);
                let row = builder.element(element, buffer, builder.binary(Opcode::Mul, at, columns));
                self.repeat(word.zero(), last(columns), |at| {
                    _ = builder.store(value, builder.element(element, row, at))
                });
            });
        });
    }

    /// `counters` has the values of the loops that are open.
    fn walk(&self, visits: &[Visit], counters: &[(Var, Value)]) {
        let (nest, depth) = (&self.tests.reading.nest, counters.len());
        for run in visits.chunk_by(|a, b| a.loops.get(depth) == b.loops.get(depth)) {
            let Some((id, entry)) = run[0].loops.get(depth) else {
                run.iter().for_each(|visit| self.under(&visit.tests, counters, || self.mark(visit, counters)));
                continue;
            };
            self.under(entry, counters, || {
                let [first, last] =
                    [&nest.at(*id).first, &nest.at(*id).last].map(|it| self.tests.number_at(it, counters));
                self.repeat(first, last, |at| self.walk(run, &[counters, &[(nest.symbols.counter(*id), at)]].concat()));
            });
        }
    }

    fn mark(&self, visit: &Visit, counters: &[(Var, Value)]) {
        let (builder, [_, start, bytes]) = (self.tests.builder, self.array);
        let at = builder.binary(Opcode::Sub, self.tests.number_at(&visit.index, counters), self.elements(start));
        self.tests.require(IntPredicate::ULT, at, self.elements(bytes));
        let byte = builder.function.int_type(8);
        let (address, sure) = (builder.element(byte, self.marks, at), i64::from(visit.is_sure));
        let mark = builder.load(byte, address);
        let added = if visit.writes {
            byte.int(MAYBE_WRITTEN | (sure * SURELY_WRITTEN))
        } else {
            let written = builder.binary(Opcode::And, mark, byte.int(SURELY_WRITTEN));
            let is_exposed = builder.compare(IntPredicate::EQ, written, byte.zero());
            builder.select(is_exposed, byte.int(MAYBE_READ | (sure * SURELY_READ)), byte.zero())
        };
        builder.store(builder.binary(Opcode::Or, mark, added), address);
    }

    fn elements(&self, bytes: Value) -> Value {
        self.tests.builder.binary(Opcode::AShr, bytes, bytes.ty().int(self.element_bytes.ilog2().into()))
    }

    fn under(&self, tests: &[Poly], counters: &[(Var, Value)], body: impl FnOnce()) {
        let builder = self.tests.builder;
        let numbers = tests.iter().map(|test| self.tests.number_at(test, counters));
        match numbers.reduce(|a, b| builder.binary(Opcode::Or, a, b)) {
            Some(signs) => when(builder, builder.compare(IntPredicate::SGE, signs, signs.ty().zero()), body),
            None => body(),
        }
    }

    fn repeat(&self, first: Value, last: Value, body: impl FnOnce(Value)) {
        let builder = self.tests.builder;
        let repeat = Repeat::open(builder, first, c"");
        body(repeat.counter);
        mark_helper_loop(builder.function, repeat.close(builder, last, 1));
    }
}
