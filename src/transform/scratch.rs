//! Memory that a copy or the row test holds only while it runs.

use super::flow::require;
use super::heap::{self, Heap};
use crate::llvm::{Block, Builder, IntPredicate, Opcode, Value};

/// What memory from [`Scratch::on_stack`] is aligned to. More would cost the function a register for a base pointer.
const STACK_ALIGNMENT: u32 = 16;
/// What memory from [`Scratch::in_lines`] is aligned to: a cache line, and the widest vector.
const LINE: u64 = 64;

#[must_use = "it must be released on every way out"]
pub struct Scratch {
    pub memory: Value,
    source: Source,
}

enum Source {
    /// With the stack pointer to go back to.
    Stack(Value),
    /// With the block that `malloc` gave.
    Heap(Heap, Value),
}

impl Scratch {
    /// Takes a number of bytes from the stack, which the caller has held against the option `stack`.
    pub fn on_stack(builder: &Builder, bytes: Value) -> Self {
        let function = builder.function;
        let saved = builder.intrinsic("stacksave", &[function.pointer_type()], &[]);
        // With a size that LLVM can see, the memory joins the frame once its block merges with the entry.
        let bytes = builder.hidden(builder.resize(bytes, function.int_type(function.pointer_bits())));
        Self { memory: builder.stack_bytes(bytes, STACK_ALIGNMENT), source: Source::Stack(saved) }
    }

    /// Takes a 64-bit number of bytes from the heap, or goes to `failure` with nothing to release. Keeps `errno`.
    pub fn on_heap(builder: &Builder, bytes: Value, failure: Block) -> Self {
        let function = builder.function;
        let Some(heap) = Heap::of(function) else {
            require(builder, function.int_type(1).int(0), failure, 1);
            return Self::on_stack(builder, bytes.ty().int(0));
        };
        let block = heap.allocate(builder, bytes, failure);
        require(builder, builder.compare(IntPredicate::NE, block, block.ty().zero()), failure, heap::ODDS);
        Self { memory: block, source: Source::Heap(heap, block) }
    }

    /// Like [`Self::on_heap`], for bytes that start at a cache line.
    pub fn in_lines(builder: &Builder, bytes: u64, failure: Block) -> Self {
        let function = builder.function;
        let (word, address) = (function.int_type(64), function.int_type(function.pointer_bits()));
        let scratch = Self::on_heap(builder, word.int((bytes + LINE) as i64), failure);
        let past_line =
            builder.binary(Opcode::Sub, address.int(0), builder.cast(Opcode::PtrToInt, scratch.memory, address));
        let padding = builder.binary(Opcode::And, past_line, address.int(LINE as i64 - 1));
        Self { memory: builder.element(function.int_type(8), scratch.memory, padding), ..scratch }
    }

    /// Gives the memory back. Stack memory goes in the reverse order of its taking.
    pub fn release(&self, builder: &Builder) {
        match self.source {
            Source::Stack(saved) => _ = builder.intrinsic("stackrestore", &[saved.ty()], &[saved]),
            Source::Heap(heap, block) => heap.free(builder, block),
        }
    }
}
