//! The run-time test that rows behind pointers do not overlap: a function that the nests of a module share.
//!
//! The rows of each family are put in address order, and then neighbours are compared. A table that is in order
//! already, up or down, is used as it is. Any other is copied and radix-sorted, on the stack if it is short and
//! with `malloc` if it is long. Where there is no `malloc`, or it fails, the test fails. All of it takes time
//! linear in the rows.

use super::flow::{for_each, require, when, while_true};
use super::heap::Heap;
use crate::llvm::{Block, Builder, Function, IntPredicate::*, Opcode::*, Settings, Type, Value};
use itertools::Itertools;
use std::cell::RefCell;

pub const NAME: &str = "loop_interchange.rows_apart";

const STACK_BYTES: i64 = 16 << 10;
const DIGITS: i64 = 256;
/// Addresses, offsets and counts must be below two to this, so that their sums cannot overflow.
const MAGNITUDE_BITS: i64 = 58;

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

/// The eight-byte fields in which the function takes a family.
#[derive(Clone, Copy)]
enum Field {
    Table,
    Stride,
    Count,
    Start,
    End,
    Rivals,
    /// The bits in which the addresses differ, while they are out of order.
    Unsorted,
}

const FIELDS: i64 = Field::Unsorted as i64 + 1;

/// The names of the functions that this run of the pass has defined. One from an earlier run will not do, since LTO
/// may have fitted it to its callers. Nor will one with other settings, which the processor may be unable to run.
#[derive(Default)]
pub struct Defined(RefCell<Vec<(Settings, String)>>);

impl Defined {
    fn for_use_in(&self, user: Function, ty: Type) -> Function {
        let (settings, mut defined) = (user.settings(), self.0.borrow_mut());
        let known = defined.iter().rfind(|(own, _)| *own == settings).and_then(|(_, name)| user.sibling(name));
        known.unwrap_or_else(|| {
            let function = define(user, ty);
            defined.push((settings, function.name()));
            function
        })
    }
}

/// Emits a call of the test.
pub fn apart(builder: &Builder, defined: &Defined, families: &[Rows]) -> Value {
    let (function, code) = (builder.function, Code::new(builder));
    let ty = function.int_type(1).function(&[code.pointer, code.word]);
    let callee = defined.for_use_in(function, ty);
    let records = builder.at_entry(|entry| entry.stack_bytes(code.int(8 * FIELDS * families.len() as i64), 8));
    for (at, rows) in families.iter().enumerate() {
        let record = code.record(records, code.int(at as i64));
        let fields = [
            (Field::Table, rows.table),
            (Field::Stride, rows.stride),
            (Field::Count, rows.count),
            (Field::Start, rows.start),
            (Field::End, rows.end),
            (Field::Rivals, rows.rivals),
        ];
        fields.into_iter().for_each(|(field, value)| code.set(record, field, value));
    }
    builder.call(ty, callee.as_value(), &[records, code.int(families.len() as i64)])
}

fn define(user: Function, ty: Type) -> Function {
    let function = user.declare(NAME, ty);
    function.make_internal();
    function.apply(&user.settings());
    ["noinline", "nounwind", "optsize"].into_iter().for_each(|attribute| function.add_attribute(attribute));
    let builder = Builder::new(function);
    builder.move_to(builder.new_block(c"entry"));
    let (code, bit) = (Code::new(&builder), function.int_type(1));
    let (records, count) = function.parameters().collect_tuple().expect("two parameters");
    let (stack, tally) = (builder.stack_bytes(code.int(STACK_BYTES), 8), builder.stack_bytes(code.int(8 * DIGITS), 8));
    let (failure, done) = (builder.new_block(c"failure"), builder.new_block(c"done"));
    let (verdict, heap, bytes) =
        (code.variable(bit.int(0)), code.variable(code.pointer.zero()), code.variable(code.int(0)));
    let each_family =
        |body: &dyn Fn(Value)| for_each(&builder, code.int(0), count, |at| body(code.record(records, at)));
    let allocator = Heap::of(function);

    each_family(&|record| code.survey(record, bytes, failure));
    let scratch = code.variable(stack);
    when(&builder, builder.compare(UGT, code.read(bytes), code.int(STACK_BYTES)), || {
        let memory = allocator.map_or(code.pointer.zero(), |heap| heap.allocate(&builder, code.read(bytes), failure));
        require(&builder, builder.compare(NE, memory, code.pointer.zero()), failure, 100);
        builder.store(memory, heap);
        builder.store(memory, scratch);
    });
    each_family(&|record| code.sort(record, scratch, tally));
    each_family(&|own| {
        for_each(&builder, code.int(0), count, |at| {
            let is_rival = builder.cast(Trunc, builder.binary(LShr, code.get(own, Field::Rivals), at), bit);
            when(&builder, is_rival, || code.compare_rows(own, code.record(records, at), failure));
        });
    });
    builder.store(bit.int(1), verdict);
    builder.jump(done);
    builder.move_to(failure);
    builder.jump(done);
    builder.move_to(done);
    if let Some(allocator) = allocator {
        let memory = builder.load(code.pointer, heap);
        when(&builder, builder.compare(NE, memory, code.pointer.zero()), || allocator.free(&builder, memory));
    }
    builder.return_value(builder.load(bit, verdict));
    function.promote(builder.take_variables());
    function
}

struct Code<'a> {
    builder: &'a Builder,
    word: Type,
    pointer: Type,
    /// An integer as wide as a pointer.
    address: Type,
}

impl<'a> Code<'a> {
    fn new(builder: &'a Builder) -> Self {
        let function = builder.function;
        Self {
            builder,
            word: function.int_type(64),
            pointer: function.pointer_type(),
            address: function.int_type(function.pointer_bits()),
        }
    }

    fn int(&self, value: i64) -> Value {
        self.word.int(value)
    }

    fn variable(&self, start: Value) -> Value {
        let variable = self.builder.variable(start.ty());
        self.builder.store(start, variable);
        variable
    }

    fn read(&self, place: Value) -> Value {
        self.builder.load(self.word, place)
    }

    /// `*place op= value`, which gives the old value.
    fn update(&self, place: Value, opcode: crate::llvm::Opcode, value: Value) -> Value {
        let old = self.builder.load(value.ty(), place);
        self.builder.store(self.builder.binary(opcode, old, value), place);
        old
    }

    fn record(&self, records: Value, at: Value) -> Value {
        self.builder.element(self.word, records, self.builder.binary(Mul, at, self.int(FIELDS)))
    }

    fn field(&self, record: Value, field: Field) -> Value {
        self.builder.element(self.word, record, self.int(field as i64))
    }

    fn get(&self, record: Value, field: Field) -> Value {
        self.builder
            .load(if matches!(field, Field::Table) { self.pointer } else { self.word }, self.field(record, field))
    }

    fn set(&self, record: Value, field: Field, value: Value) {
        self.builder.store(value, self.field(record, field));
    }

    /// Functions that give the place of a family's entry, and the address in it.
    fn entry(&self, record: Value) -> impl Fn(Value) -> Value {
        let (builder, table, stride) = (self.builder, self.get(record, Field::Table), self.get(record, Field::Stride));
        move |at| builder.element(builder.function.int_type(8), table, builder.binary(Mul, at, stride))
    }

    fn rows(&self, record: Value) -> impl Fn(Value) -> Value {
        let entry = self.entry(record);
        move |at| {
            let row = self.builder.load(self.address, entry(at));
            row.set_alignment(1);
            self.builder.cast(ZExt, self.builder.freeze(row), self.word)
        }
    }

    /// Finds out whether a family is in order, turns it round if it runs down, and counts the bytes to sort it.
    fn survey(&self, record: Value, bytes: Value, failure: Block) {
        let (builder, count, row) = (self.builder, self.get(record, Field::Count), self.rows(record));
        let small =
            |value: Value| require(builder, builder.compare(ULT, value, self.int(1 << MAGNITUDE_BITS)), failure, 100);
        [Field::Start, Field::End]
            .into_iter()
            .for_each(|field| small(builder.binary(Add, self.get(record, field), self.int(1 << (MAGNITUDE_BITS - 1)))));
        require(
            builder,
            builder.compare(ULT, builder.binary(Sub, count, self.int(1)), self.int(1 << 27)),
            failure,
            100,
        );
        let (first, no) = (row(self.int(0)), builder.function.int_type(1).int(0));
        let [previous, differing, rises, falls] = [first, self.int(0), no, no].map(|start| self.variable(start));
        for_each(builder, self.int(1), count, |at| {
            let (before, own) = (self.read(previous), row(at));
            self.update(differing, Or, builder.binary(Xor, own, first));
            self.update(rises, Or, builder.compare(UGT, own, before));
            self.update(falls, Or, builder.compare(ULT, own, before));
            builder.store(own, previous);
        });
        small(builder.binary(Or, first, self.read(differing)));
        let (rises, falls) = (builder.load(no.ty(), rises), builder.load(no.ty(), falls));
        self.set(
            record,
            Field::Unsorted,
            builder.select(builder.binary(And, rises, falls), self.read(differing), self.int(0)),
        );
        when(builder, builder.binary(And, rises, falls), || {
            self.update(bytes, Add, builder.binary(Mul, count, self.int(2 * self.address_bytes())))
        });
        when(builder, builder.binary(And, builder.not(rises), falls), || {
            self.set(record, Field::Table, self.entry(record)(builder.binary(Sub, count, self.int(1))));
            self.update(self.field(record, Field::Stride), Mul, self.int(-1));
        });
    }

    fn address_bytes(&self) -> i64 {
        (self.builder.function.pointer_bits() / 8).into()
    }

    /// Sorts by eight of the differing bits at a time, lowest first, between two arrays taken from `scratch`.
    fn sort(&self, record: Value, scratch: Value, tally: Value) {
        let (builder, count) = (self.builder, self.get(record, Field::Count));
        let unsorted = || builder.compare(NE, self.get(record, Field::Unsorted), self.int(0));
        when(builder, unsorted(), || {
            let first = builder.load(self.pointer, scratch);
            let second = builder.element(self.address, first, count);
            builder.store(builder.element(self.address, second, count), scratch);
            while_true(builder, unsorted, || {
                let (row, zero_is_poison) = (self.rows(record), builder.function.int_type(1).int(1));
                let target = builder.select(builder.compare(EQ, self.get(record, Field::Table), first), second, first);
                let shift =
                    builder.intrinsic("cttz", &[self.word], &[self.get(record, Field::Unsorted), zero_is_poison]);
                let bucket = |row: Value| {
                    builder.element(
                        self.word,
                        tally,
                        builder.binary(And, builder.binary(LShr, row, shift), self.int(DIGITS - 1)),
                    )
                };
                for_each(builder, self.int(0), self.int(DIGITS), |at| {
                    builder.store(self.int(0), builder.element(self.word, tally, at))
                });
                for_each(builder, self.int(0), count, |at| self.update(bucket(row(at)), Add, self.int(1)));
                let total = self.variable(self.int(0));
                for_each(builder, self.int(0), self.int(DIGITS), |at| {
                    let place = builder.element(self.word, tally, at);
                    builder.store(self.update(total, Add, self.read(place)), place);
                });
                for_each(builder, self.int(0), count, |at| {
                    let row = row(at);
                    builder.store(
                        builder.resize(row, self.address),
                        builder.element(self.address, target, self.update(bucket(row), Add, self.int(1))),
                    );
                });
                self.update(self.field(record, Field::Unsorted), And, builder.binary(Shl, self.int(-DIGITS), shift));
                self.set(record, Field::Table, target);
                self.set(record, Field::Stride, self.int(self.address_bytes()));
            });
        });
    }

    /// Walks two sorted families side by side. Within one family, each row is held against the next.
    fn compare_rows(&self, a: Value, b: Value, failure: Block) {
        let builder = self.builder;
        let same = builder.cast(ZExt, builder.compare(EQ, a, b), self.word);
        let [(i, a_count, a_row, a_start, a_end), (j, b_count, b_row, b_start, b_end)] = [(a, self.int(0)), (b, same)]
            .map(|(record, first)| {
                (
                    self.variable(first),
                    self.get(record, Field::Count),
                    self.rows(record),
                    self.get(record, Field::Start),
                    self.get(record, Field::End),
                )
            });
        let more = || {
            builder.binary(
                And,
                builder.compare(SLT, self.read(i), a_count),
                builder.compare(SLT, self.read(j), b_count),
            )
        };
        while_true(builder, more, || {
            let (x, y) = (a_row(self.read(i)), b_row(self.read(j)));
            let a_first = builder.compare(SLE, builder.binary(Add, x, a_end), builder.binary(Add, y, b_start));
            let b_first = builder.compare(SLE, builder.binary(Add, y, b_end), builder.binary(Add, x, a_start));
            require(builder, builder.binary(Or, a_first, b_first), failure, 100);
            for (index, passed) in [(i, a_first), (j, builder.not(a_first))] {
                self.update(index, Add, builder.binary(Or, builder.cast(ZExt, passed, self.word), same));
            }
        });
    }
}
