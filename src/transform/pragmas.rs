//! The loop properties that the copy takes over.

use crate::llvm::{Function, Node};

/// Properties that only permit or forbid. LLVM warns if it cannot meet one that demands something, and what it could
/// do for the loop as written it may be unable to do in the loop's new place.
const HARMLESS: [&str; 8] = [
    "llvm.loop.mustprogress",
    "llvm.loop.unroll.disable",
    "llvm.loop.unroll.runtime.disable",
    "llvm.loop.unroll_and_jam.disable",
    "llvm.loop.licm_versioning.disable",
    "llvm.loop.pipeline.disable",
    "llvm.loop.isvectorized",
    "llvm.loop.align",
];

/// Whether a loop of the copy may have a property of its source. `stays_innermost` says that both are innermost.
pub fn lasts(function: Function, property: Node, stays_innermost: bool) -> bool {
    let number = property.operands().get(1).and_then(|operand| operand.as_int(function));
    match property.key(function).as_deref() {
        Some("llvm.loop.vectorize.enable" | "llvm.loop.distribute.enable") => number == Some(0),
        // LLVM can unroll any loop by a given count.
        Some("llvm.loop.unroll.count") => true,
        // A width lets LLVM regroup sums, which on an outer loop it did not.
        Some("llvm.loop.vectorize.width" | "llvm.loop.interleave.count") => number == Some(1) || stays_innermost,
        key => key.is_some_and(|key| HARMLESS.contains(&key)),
    }
}
