//! Inlines functions that LLVM left as calls: small ones, mostly for the size of their panic messages, and those that
//! hold a loop.

use super::helpers::{self, is_on_cycle, source_of};
use crate::llvm::{Block, Function, Host, Loop, Opcode, Value};
use crate::read::survey::always_runs;
use crate::read::{is_obstacle, is_upkeep};
use crate::skip;
use rustc_hash::FxHashSet as HashSet;

/// The size of an accessor on the ways that return, and with its panics.
const MOST_INSTRUCTIONS: usize = 48;
const MOST_BLOCKS: usize = 24;
/// The same for a function with a loop.
const MOST_HELPER_INSTRUCTIONS: usize = 1000;
const MOST_HELPER_BLOCKS: usize = 128;
/// The calls that are inlined into one loop, those in the accessors included.
const MOST_CALLS: usize = 24;
/// How deep accessors may call each other.
const MOST_NESTING: usize = 2;

/// Whether a nest calls accessors, and nothing else that is sure to be in the way.
pub fn fits(root: Loop, host: &Host) -> bool {
    let calls = obstacles(root);
    let is_accessor = |call: &Value| calls_accessor(*call, host, MOST_NESTING);
    let (accessors, others): (Vec<_>, Vec<_>) = calls.into_iter().partition(is_accessor);
    (1..=MOST_CALLS).contains(&accessors.len())
        && !others.into_iter().any(|it| !is_upkeep(it) && it.block().is_some_and(|at| always_runs(at, root, host)))
}

/// Whether that brings a loop into the nest.
pub fn adds_loop(root: Loop, host: &Host) -> bool {
    let has_loop = |call: Value| {
        let blocks = host.inlinable(call).map(source_of).and_then(returning_blocks);
        blocks.is_some_and(|blocks| blocks.into_iter().any(is_on_cycle))
    };
    fits(root, host) && obstacles(root).into_iter().any(has_loop)
}

/// Keeps the function for its callers, if they might inline it for its loops.
pub fn keep_for_callers(host: &Host) {
    let has_loops = !host.function.has_attribute("noinline") && !host.top_loops().is_empty();
    if has_loops && helpers::is_called_in_loop(host.function) && is_accessor(host.function, host, MOST_NESTING) {
        helpers::keep_source(host);
    }
}

pub fn inline(root: Loop, host: &Host) -> Option<()> {
    let header = fits(root, host).then(|| root.header())?;
    for _ in 0..MOST_CALLS {
        let calls = obstacles(host.loop_of(header)?);
        let Some(call) = calls.into_iter().find(|&call| calls_accessor(call, host, MOST_NESTING)) else { break };
        host.inline(call, source_of);
        host.recompute();
    }
    Some(())
}

fn obstacles(root: Loop) -> Vec<Value> {
    root.blocks().into_iter().flat_map(Block::instructions).filter(|&instruction| is_obstacle(instruction)).collect()
}

fn calls_accessor(call: Value, host: &Host, nesting: usize) -> bool {
    host.inlinable(call).is_some_and(|callee| is_accessor(source_of(callee), host, nesting))
}

fn is_accessor(function: Function, host: &Host, nesting: usize) -> bool {
    let is_harmless = |instruction: Value| {
        matches!(instruction.opcode(), Some(Opcode::Return | Opcode::Alloca))
            || !is_obstacle(instruction)
            || nesting > 1 && calls_accessor(instruction, host, nesting - 1)
    };
    // Such operations could fuse with the caller's, or with the caller's instructions, which changes the bits.
    let is_alike = ["target-cpu", "target-features"].iter().all(|name| function.shares_attribute(host.function, name));
    let is_loose = |it: Value| {
        it.allows_contraction() || it.allows_reassociation() || !is_alike && it.intrinsic() == Some("fmuladd")
    };
    returning_blocks(function).is_some_and(|blocks| {
        let instructions = || blocks.iter().copied().flat_map(Block::instructions);
        let is_small =
            || instructions().nth(MOST_INSTRUCTIONS).is_none() && function.blocks().nth(MOST_BLOCKS).is_none();
        instructions().nth(MOST_HELPER_INSTRUCTIONS).is_none()
            && (is_small() || blocks.iter().copied().any(is_on_cycle))
            && instructions().all(|it| !is_loose(it) && is_harmless(it) && !skip::is_marked(it, function))
    })
}

/// The blocks from which a function may return, unless it is large.
fn returning_blocks(function: Function) -> Option<HashSet<Block>> {
    function.blocks().nth(MOST_HELPER_BLOCKS).is_none().then_some(())?;
    let mut work: Vec<_> =
        function.blocks().filter(|block| block.terminator().opcode() == Some(Opcode::Return)).collect();
    let mut seen = HashSet::default();
    while let Some(block) = work.pop() {
        if seen.insert(block) {
            work.extend(block.predecessors());
        }
    }
    (!seen.is_empty()).then_some(seen)
}
