//! The boundary to LLVM: safe wrappers over `inkwell`, `llvm-sys` and the shim. All `unsafe` lives here.
//!
//! Handles are plain copies of LLVM's pointers. Every `unsafe` block relies on one rule, called "live"
//! below: a handle is made only from a non-null pointer that LLVM gave out during the current run of
//! the pass, and none is used after [`Function::remove_unreachable_blocks`], [`Function::promote`] or
//! [`Host::recompute`], which delete things, unless it was made after them.
#![allow(unsafe_code)]

mod aliasing;
mod allocation;
mod attributes;
mod builder;
mod calls;
mod common;
mod comparing;
mod edit;
mod ffi;
mod function;
mod host;
mod metadata;
mod module;
mod module_flags;
mod moving;
mod paste;
#[cfg(not(test))]
mod plugin;
pub mod records;
mod types;
mod value;
mod vectors;

pub use builder::Builder;
pub use edit::{Clobber, Relation, TemporaryClone};
pub use function::{Block, Function};
pub use host::{Host, Loop, Remark};
pub use inkwell::{FloatPredicate, IntPredicate, values::InstructionOpcode as Opcode};
pub use metadata::{Location, Node};
pub use module::Module;
pub use types::Type;
pub use value::Value;

/// Copies an array that LLVM owns.
///
/// # Safety
/// Unless `count` is zero, `items` points to `count` initialised values.
unsafe fn copied<T: Copy>(items: *const T, count: usize) -> Vec<T> {
    // SAFETY: the caller's promise.
    if count == 0 { Vec::new() } else { unsafe { std::slice::from_raw_parts(items, count) }.to_vec() }
}

/// Copies text that LLVM owns.
///
/// # Safety
/// As for [`copied`].
unsafe fn string(data: *const std::ffi::c_char, size: usize) -> String {
    // SAFETY: the caller's promise.
    String::from_utf8_lossy(&unsafe { copied(data.cast::<u8>(), size) }).into_owned()
}
