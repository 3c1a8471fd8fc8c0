//! Memory that a copy or the row test takes from the stack, only while it runs.

use crate::llvm::{Builder, Value};

/// More would cost the function a register for a base pointer.
const ALIGNMENT: u32 = 16;

#[must_use = "it must be released on every way out"]
pub struct StackBuffer {
    pub memory: Value,
    /// The stack pointer to go back to.
    saved: Value,
}

impl StackBuffer {
    /// The caller has held the number of bytes against the option `stack`.
    pub fn new(builder: &Builder, bytes: Value) -> Self {
        let function = builder.function;
        let saved = builder.intrinsic("stacksave", &[function.pointer_type()], &[]);
        // With a size that LLVM can see, the memory joins the frame once its block merges with the entry.
        let bytes = builder.hidden(builder.resize(bytes, function.int_type(function.pointer_bits())));
        Self { memory: builder.stack_bytes(bytes, ALIGNMENT), saved }
    }

    /// Buffers go in the reverse order of their taking.
    pub fn release(&self, builder: &Builder) {
        builder.intrinsic("stackrestore", &[self.saved.ty()], &[self.saved]);
    }
}
