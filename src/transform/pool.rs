//! The plugin's own memory for buffers that are too large for the stack.
//!
//! The pool is one static array for each program or shared library. It starts as zeros, so it takes no room in the file
//! and no memory until a block is written. Blocks are claimed by an atomic exchange, without a call or a lock. That is
//! safe in a signal handler, and a thread that is cancelled loses only its claim.

use super::flow::require;
use super::hints::mark_helper_loop;
use crate::llvm::{Block, Builder, Function, IntPredicate, Opcode, Value};
use std::ffi::CStr;

/// Objects from different releases may meet in one link, so another layout needs another name.
const NAME: &CStr = c"loop_interchange.pool.64x1M";
const BLOCKS: i64 = 64;
pub const BLOCK_BYTES: u64 = 1 << 20;
/// The most that one claim takes.
pub const MOST_BYTES: u64 = 32 * BLOCK_BYTES;
/// The first page holds a word with a bit for each block, which is set while it is claimed.
const PAGE: u64 = 4096;
const CLAIM: &str = include_str!("pool/claim.ll");
const RELEASE: &str = include_str!("pool/release.ll");
/// The odds that a block is free.
const ODDS: i64 = 100;

/// Systems on which memory that is never touched costs nothing.
const SYSTEMS: [&str; 5] = ["linux", "freebsd", "netbsd", "openbsd", "apple"];
/// Processors with an atomic exchange of 64 bits, and the models of them that lack it.
const PROCESSORS: [&str; 11] =
    ["x86_64", "i386", "i586", "i686", "aarch64", "arm64", "armv7", "powerpc64", "riscv64", "s390x", "loongarch64"];
const OLD_MODELS: [&str; 2] = ["i386", "i486"];
/// The attribute of code that is compiled with `-ffreestanding`.
pub const FREESTANDING: &str = "no-builtins";
/// The attributes of code that may run without such a system.
const UNHOSTED: [&str; 2] = [FREESTANDING, "noredzone"];

pub fn is_available(function: Function) -> bool {
    let triple = function.triple();
    SYSTEMS.iter().any(|system| triple.contains(system))
        && PROCESSORS.iter().any(|processor| triple.starts_with(processor))
        && !OLD_MODELS.contains(&function.attribute_text("target-cpu").as_str())
        && !UNHOSTED.iter().any(|attribute| function.has_attribute(attribute))
}

/// Whether a function claims blocks already, as a draft does for its work arrays.
pub fn is_claimed_in(function: Function) -> bool {
    function.variable_named(NAME).is_some_and(|pool| pool.users().any(|user| user.function() == Some(function)))
}

/// Takes the pool out of the module if only code that was thrown away used it.
pub fn erase_if_unused(function: Function) {
    function.erase_if_unused(NAME);
}

/// Blocks that lie side by side, and start at a page.
#[must_use = "it must be released on every way out"]
#[derive(Clone, Copy)]
pub struct Claim {
    pub memory: Value,
    /// A bit for each of them.
    pub bits: Value,
}

fn address(function: Function) -> Value {
    assert!(is_available(function), "there is no pool on this target");
    function.common_bytes(NAME, PAGE + BLOCKS as u64 * BLOCK_BYTES, PAGE as u32)
}

impl Claim {
    /// Takes a 64-bit number of bytes from one to [`MOST_BYTES`], or goes to `failure`.
    pub fn new(builder: &Builder, bytes: Value, failure: Block) -> Self {
        let (function, word, pool) = (builder.function, bytes.ty(), address(builder.function));
        let (one, block) = (word.int(1), word.int(BLOCK_BYTES as i64));
        let last = builder.binary(Opcode::UDiv, builder.binary(Opcode::Sub, bytes, one), block);
        let lowest_bits = builder.binary(Opcode::Sub, builder.binary(Opcode::Shl, word.int(2), last), one);
        let search = builder.paste(CLAIM, &[pool, lowest_bits]);
        search.back_edges.into_iter().for_each(|branch| mark_helper_loop(function, branch));
        let first = search.result.expect("a result");
        require(builder, builder.compare(IntPredicate::NE, first, word.int(BLOCKS)), failure, ODDS);
        let start = builder.binary(Opcode::Add, builder.binary(Opcode::Mul, first, block), word.int(PAGE as i64));
        // To alias analysis the blocks are an object of their own.
        let memory = builder.hidden(builder.element(function.int_type(8), pool, start));
        function.mark_fresh_result(memory);
        Self { memory, bits: builder.binary(Opcode::Shl, lowest_bits, first) }
    }

    pub fn release(self, builder: &Builder) {
        release(builder, self.bits);
    }
}

/// Gives back the blocks of [`Claim::bits`].
pub fn release(builder: &Builder, bits: Value) {
    builder.paste(RELEASE, &[address(builder.function), bits]);
}
