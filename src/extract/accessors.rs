//! Inlines small functions that LLVM left as calls, mostly for the size of their panic messages.

use crate::llvm::{Block, Function, Host, Loop, Opcode, Value};
use crate::read::survey::always_runs;
use crate::read::{is_obstacle, is_upkeep};
use rustc_hash::FxHashSet as HashSet;

/// The size of an accessor on the ways that return, and with its panics.
const MOST_INSTRUCTIONS: usize = 48;
const MOST_BLOCKS: usize = 24;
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

pub fn inline(root: Loop, host: &Host) -> Option<()> {
    let header = fits(root, host).then(|| root.header())?;
    for _ in 0..MOST_CALLS {
        let calls = obstacles(host.loop_of(header)?);
        let Some(call) = calls.into_iter().find(|&call| calls_accessor(call, host, MOST_NESTING)) else { break };
        host.inline(call);
        host.recompute();
    }
    Some(())
}

fn obstacles(root: Loop) -> Vec<Value> {
    root.blocks().into_iter().flat_map(Block::instructions).filter(|&instruction| is_obstacle(instruction)).collect()
}

fn calls_accessor(call: Value, host: &Host, nesting: usize) -> bool {
    let is_harmless = |instruction: Value| {
        matches!(instruction.opcode(), Some(Opcode::Return | Opcode::Alloca))
            || !is_obstacle(instruction)
            || nesting > 1 && calls_accessor(instruction, host, nesting - 1)
    };
    host.inlinable(call).and_then(returning_blocks).is_some_and(|blocks| {
        let instructions = || blocks.iter().copied().flat_map(Block::instructions);
        // Such operations could fuse with the caller's, which changes the bits.
        let is_loose = |it: Value| it.allows_contraction() || it.allows_reassociation();
        instructions().nth(MOST_INSTRUCTIONS).is_none()
            && !instructions().any(is_loose)
            && instructions().all(is_harmless)
    })
}

/// The blocks from which a small function may return.
fn returning_blocks(function: Function) -> Option<HashSet<Block>> {
    function.blocks().nth(MOST_BLOCKS).is_none().then_some(())?;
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
