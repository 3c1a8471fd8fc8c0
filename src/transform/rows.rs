//! The run-time test that rows behind pointers do not overlap.
//!
//! The rows of each family are put in address order, and then neighbours are compared. A table that is in order
//! already, up or down, is read once. Any other is copied and sorted, on the stack if it is short and in the
//! pool if it is long. Where there is no memory for that, the test fails. All of it takes time linear in the rows.
//!
//! In LLVM's own pipelines the nests of a module call a declaration, and a module pass defines it at the end. A pipeline
//! written by hand need not have that pass, so each guard gets the code.

use super::flow::{require, when};
use super::pool::{self, Claim};
use super::stack::StackBuffer;
use super::{hints, inherit};
use crate::llvm::{Builder, Function, IntPredicate, Value};
use itertools::Itertools;

pub const NAME: &str = "loop_interchange.rows_apart";

const SURVEY: &str = include_str!("rows/survey.ll");
const SORT: &str = include_str!("rows/sort.ll");
const COMPARE: &str = include_str!("rows/compare.ll");
/// The eight-byte fields of a family, as `survey.ll` lists them.
const FIELDS: i64 = 7;

/// A family of rows. All but the table are 64-bit integers.
pub struct Rows {
    pub table: Value,
    pub stride: Value,
    pub count: Value,
    pub start: Value,
    pub end: Value,
    /// A bit for each family that this one must not overlap. Its own bit stands for its other rows.
    pub rivals: Value,
}

#[derive(Clone, Copy)]
pub struct Test {
    /// The most stack to sort in.
    pub stack: u64,
    /// Whether [`Test::define`] is sure to run later.
    pub is_shared: bool,
}

impl Test {
    /// Emits the test, and returns whether it holds.
    pub fn apart(self, builder: &Builder, families: &[Rows]) -> Value {
        assert!(families.len() <= u64::BITS as usize, "more families than bits for rivals");
        let (function, word) = (builder.function, builder.function.int_type(64));
        let count = families.len() as i64;
        let records = builder.at_entry(|entry| entry.stack_bytes(word.int(8 * FIELDS * count), 8));
        for (first, rows) in (0..).step_by(FIELDS as usize).zip(families) {
            for (at, field) in (first..).zip([rows.table, rows.stride, rows.count, rows.start, rows.end, rows.rivals]) {
                builder.store(field, builder.element(word, records, word.int(at)));
            }
        }
        if !self.is_shared {
            return self.emit(builder, records, word.int(count));
        }
        let ty = function.int_type(1).function(&[records.ty(), word]);
        builder.call(ty, inherit::helper(function, NAME, ty).as_value(), &[records, word.int(count)])
    }

    /// Gives a body to a function if [`Test::apart`] has declared it. Returns whether it did.
    pub fn define(self, function: Function) -> bool {
        if !function.name().starts_with(NAME) || function.blocks().next().is_some() {
            return false;
        }
        let builder = Builder::new(function);
        builder.move_to(builder.new_block(c"entry"));
        let (records, count) = function.parameters().collect_tuple().expect("two parameters");
        // Variables go in front of the first instruction, so there must be one.
        let start = builder.new_block(c"start");
        builder.jump(start);
        builder.move_to(start);
        builder.return_value(self.emit(&builder, records, count));
        function.promote(builder.take_variables());
        function.make_internal();
        true
    }

    fn emit(self, builder: &Builder, records: Value, count: Value) -> Value {
        let (function, word) = (builder.function, count.ty());
        let paste = |routine: &str, arguments: &[Value]| {
            let pasted = builder.paste(routine, arguments);
            pasted.back_edges.into_iter().for_each(|branch| hints::mark_helper_loop(function, branch));
            pasted.result
        };
        let (no, null) = (function.int_type(1).int(0), function.pointer_type().zero());
        let [verdict, block, claimed] = [no, null, word.zero()].map(|start| {
            let variable = builder.variable(start.ty());
            builder.store(start, variable);
            variable
        });
        let done = builder.new_block(c"interchange.rows");
        let bytes = paste(SURVEY, &[records, count]).expect("a result");
        // A failed survey's -1 fits neither.
        let fits = |most: u64| builder.compare(IntPredicate::ULE, bytes, word.int(most as i64));
        let (is_short, has_pool) = (fits(self.stack), pool::is_available(function));
        let stack = StackBuffer::new(builder, builder.select(is_short, bytes, word.int(0)));
        when(builder, builder.not(is_short), || {
            require(builder, if has_pool { fits(pool::MOST_BYTES) } else { no }, done, 1);
            if let Some(claim) = has_pool.then(|| Claim::new(builder, bytes, done)) {
                builder.store(claim.memory, block);
                builder.store(claim.bits, claimed);
            }
        });
        when(builder, builder.compare(IntPredicate::NE, bytes, word.int(0)), || {
            paste(SORT, &[records, count, builder.select(is_short, stack.memory, builder.load(null.ty(), block))])
        });
        builder.store(paste(COMPARE, &[records, count]).expect("a result"), verdict);
        if has_pool {
            when(builder, builder.not(is_short), || pool::release(builder, builder.load(word, claimed)));
        }
        builder.jump(done);
        builder.move_to(done);
        stack.release(builder);
        builder.load(no.ty(), verdict)
    }
}
