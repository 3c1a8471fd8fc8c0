//! The plugin's own memory for buffers that are too large for the stack.
//!
//! The pool is one static array for each program or shared library. It starts as zeros, so it takes no room in the file
//! and no memory until a block is written. A block is claimed by an atomic exchange, without a call or a wait. That is
//! safe in a signal handler, and a thread that is cancelled loses only its claim.

use super::flow::require;
use super::hints::mark_helper_loop;
use crate::llvm::{Block, Builder, Function, IntPredicate, Opcode, Value};
use std::ffi::CStr;

/// Objects from different releases may meet in one link, so another layout needs another name.
const NAME: &CStr = c"loop_interchange.pool.64x1M";
const BLOCKS: u64 = 64;
pub const BLOCK_BYTES: u64 = 1 << 20;
/// The first page holds a word for each block, which is one while it is claimed.
const PAGE: u64 = 4096;
const CLAIM: &str = include_str!("pool/claim.ll");
const RELEASE: &str = include_str!("pool/release.ll");
/// The odds that a block is free.
const ODDS: i64 = 100;

/// Systems on which memory that is never touched costs nothing.
const SYSTEMS: [&str; 5] = ["linux", "freebsd", "netbsd", "openbsd", "apple"];
/// Processors with an atomic exchange.
const PROCESSORS: [&str; 11] =
    ["x86_64", "i386", "i586", "i686", "aarch64", "arm64", "armv7", "powerpc64", "riscv64", "s390x", "loongarch64"];
/// The attribute of code that is compiled with `-ffreestanding`.
pub const FREESTANDING: &str = "no-builtins";
/// The attributes of code that may run without such a system.
pub const UNHOSTED: [&str; 2] = [FREESTANDING, "noredzone"];

pub fn is_available(function: Function) -> bool {
    let triple = function.triple();
    SYSTEMS.iter().any(|system| triple.contains(system))
        && PROCESSORS.iter().any(|processor| triple.starts_with(processor))
        && !UNHOSTED.iter().any(|attribute| function.has_attribute(attribute))
}

/// Takes the pool out of the module if only code that was thrown away used it.
pub fn erase_if_unused(function: Function) {
    function.erase_if_unused(NAME);
}

/// A block of [`BLOCK_BYTES`] that starts at a page.
#[must_use = "it must be released on every way out"]
#[derive(Clone, Copy)]
pub struct Claim {
    pub memory: Value,
    /// The word that says so.
    pub word: Value,
}

impl Claim {
    /// Goes to `failure` if no block is free.
    pub fn new(builder: &Builder, failure: Block) -> Self {
        let (function, int) = (builder.function, builder.function.int_type(32));
        assert!(is_available(function), "there is no pool on this target");
        let pool = function.common_bytes(NAME, PAGE + BLOCKS * BLOCK_BYTES, PAGE as u32);
        let search = builder.paste(CLAIM, &[pool, int.int(BLOCKS as i64)]);
        search.back_edges.into_iter().for_each(|branch| mark_helper_loop(function, branch));
        let number = search.result.expect("a result");
        require(builder, builder.compare(IntPredicate::NE, number, int.int(BLOCKS as i64)), failure, ODDS);
        let start = builder.binary(Opcode::Mul, number, int.int(BLOCK_BYTES as i64));
        let start = builder.binary(Opcode::Add, start, int.int(PAGE as i64));
        // To alias analysis the block is an object of its own.
        let memory = builder.hidden(builder.element(function.int_type(8), pool, start));
        function.mark_fresh_result(memory);
        Self { memory, word: builder.element(int, pool, number) }
    }

    pub fn release(self, builder: &Builder) {
        release(builder, self.word);
    }
}

/// Gives back the block of a [`Claim::word`].
pub fn release(builder: &Builder, word: Value) {
    builder.paste(RELEASE, &[word]);
}
