//! The run-time test that rows behind pointers do not overlap.
//!
//! The rows of each family are put in address order, and then neighbours are compared. A table that is in order
//! already, up or down, is read once. Any other is copied and radix-sorted, on the stack if it is short and on the
//! heap if it is long. Where there is no memory for that, the test fails. All of it takes time linear in the rows.
//!
//! A function pass may not add a function. In LLVM's own pipelines the nests of a module call a declaration, and a
//! module pass defines it at the end. A pipeline written by hand need not have that pass, so each guard gets the code.

use super::flow::{require, when};
use super::heap::{self, Heap};
use super::scratch::Scratch;
use super::{hints, promises};
use crate::llvm::{Builder, Function, IntPredicate, Type, Value};
use itertools::Itertools;

pub const NAME: &str = "loop_interchange.rows_apart";

const SURVEY: &str = include_str!("rows/survey.ll");
const SORT: &str = include_str!("rows/sort.ll");
const COMPARE: &str = include_str!("rows/compare.ll");
/// The eight-byte fields of a family, as `survey.ll` lists them.
const FIELDS: i64 = 7;

/// What the shared test takes from its caller: the instructions that it may use, and how its code is hardened.
/// Anything else, such as being an interrupt handler or a patchable entry point, is about the caller alone.
#[rustfmt::skip]
const INHERITED: [&str; 37] = [
    "target-cpu", "tune-cpu", "target-features", "target-abi", "use-soft-float", "noimplicitfloat",
    "frame-pointer", "uwtable", "noredzone", "stackrealign", "backchain", "packed-stack", "split-stack",
    "null_pointer_is_valid", "indirect-tls-seg-refs", "no-jump-tables",
    "probe-stack", "stack-probe-size", "no-stack-arg-probe",
    "ssp", "sspstrong", "sspreq", "stack-protector-buffer-size", "safestack", "shadowcallstack", "hw-shadow-stack",
    "speculative_load_hardening", "fn_ret_thunk_extern", "zero-call-used-regs",
    "sign-return-address", "sign-return-address-key", "branch-target-enforcement", "branch-protection-pauth-lr",
    "guarded-control-stack", "ptrauth-returns", "ptrauth-calls", "ptrauth-auth-traps",
];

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
        builder.call(ty, declaration(function, NAME, ty).as_value(), &[records, word.int(count)])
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
        let [verdict, allocated] = [no, null].map(|start| {
            let variable = builder.variable(start.ty());
            builder.store(start, variable);
            variable
        });
        let done = builder.new_block(c"interchange.rows");
        let bytes = paste(SURVEY, &[records, count]).expect("a result");
        // A failed survey's -1 does not fit either.
        let fits = builder.compare(IntPredicate::ULE, bytes, word.int(self.stack as i64));
        let stack = Scratch::on_stack(builder, builder.select(fits, bytes, word.int(0)));
        let heap = Heap::of(function);
        when(builder, builder.not(fits), || {
            let memory = heap.map_or(null, |heap| heap.allocate(builder, bytes, done));
            require(builder, builder.compare(IntPredicate::NE, memory, null), done, heap::ODDS);
            builder.store(memory, allocated);
        });
        when(builder, builder.compare(IntPredicate::NE, bytes, word.int(0)), || {
            paste(SORT, &[records, count, builder.select(fits, stack.memory, builder.load(null.ty(), allocated))])
        });
        builder.store(paste(COMPARE, &[records, count]).expect("a result"), verdict);
        if let Some(heap) = heap {
            when(builder, builder.not(fits), || heap.free(builder, builder.load(null.ty(), allocated)));
        }
        builder.jump(done);
        builder.move_to(done);
        stack.release(builder);
        builder.load(no.ty(), verdict)
    }
}

/// A declaration that fits the caller. A definition from an earlier run will not do, since LTO may have specialised it.
pub(super) fn declaration(caller: Function, name: &str, ty: Type) -> Function {
    let has_heap = heap::is_available(caller);
    if has_heap {
        promises::withdraw(caller);
    }
    let fits = |known: Function| {
        known.is_declared_as(ty)
            && heap::is_available(known) == has_heap
            && INHERITED.iter().all(|name| known.shares_attribute(caller, name))
    };
    let mut names = (0..).map(|number| if number == 0 { name.to_owned() } else { format!("{name}.{number}") });
    let name = names.find(|name| caller.sibling(name).is_none_or(fits)).expect("a free name");
    caller.sibling(&name).unwrap_or_else(|| {
        let function = caller.declare(&name, ty);
        INHERITED.iter().for_each(|name| function.copy_attribute(caller, name));
        ["noinline", "nounwind", "optsize"].into_iter().for_each(|name| function.add_attribute(name));
        if !has_heap {
            function.add_attribute(heap::FREESTANDING);
        }
        function
    })
}
