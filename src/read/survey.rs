//! Quick looks at a loop tree, before the work of reading it.

use super::instructions::is_obstacle;
use crate::llvm::{Block, Host, Loop, Opcode, Value};
use crate::model::{Limit, Refusal, reached};
use std::collections::hash_map::{Entry, HashMap};

/// The loop property of both copies of a changed nest, by which a later run leaves them alone.
pub const DONE: &str = "loop-interchange.done";

/// How many values are followed back from a loop's test.
const MOST_SOURCES: usize = 24;

pub fn depth(root: Loop) -> usize {
    1 + root.children().into_iter().map(depth).max().unwrap_or(0)
}

pub fn has_property(root: Loop, host: &Host, key: &str) -> bool {
    let has = |own: &Loop| {
        own.properties(host.function).iter().any(|property| property.key(host.function).as_deref() == Some(key))
    };
    root.tree().iter().any(has)
}

/// Whether the user has said how a loop is to be vectorized, or it has been.
pub fn has_pragma(own: Loop, host: &Host) -> bool {
    let topics = ["llvm.loop.vectorize", "llvm.loop.interleave", "llvm.loop.isvectorized"];
    let mut keys = own.properties(host.function).into_iter().filter_map(|property| property.key(host.function));
    keys.any(|key| topics.iter().any(|topic| key.starts_with(topic)))
}

/// Whether a block starts a handler of Windows or WebAssembly. Nothing may stand ahead of its pad, and each new call
/// in it would need to name it.
pub fn is_handler(block: Block) -> bool {
    let first = block.instructions().find(|it| it.opcode() != Some(Opcode::Phi)).and_then(Value::opcode);
    matches!(first, Some(Opcode::CatchSwitch | Opcode::CatchPad | Opcode::CleanupPad))
}

pub fn check_limits(root: Loop) -> Result<(), Refusal> {
    Limit::Depth.allows(depth(root))?;
    Limit::Loops.allows(root.tree().len())?;
    Limit::Instructions.allows(root.instructions().take(Limit::Instructions.most() + 1).count())
}

/// Whether each iteration of a nest passes a block. One that an iteration can skip may be one that the copy lacks.
pub fn always_runs(block: Block, root: Loop, host: &Host) -> bool {
    let precedes = |block: Block, own: Loop| own.latch().is_none_or(|latch| host.dominates(block, latch));
    host.loop_of(block).is_none_or(|own| {
        precedes(block, own) && (own == root || own.preheader().is_some_and(|entry| precedes(entry, root)))
    })
}

/// Whether reading the nest is sure to find an instruction in the way.
pub fn has_obstacle(root: Loop, host: &Host) -> bool {
    root.blocks().into_iter().any(|block| block.instructions().any(is_obstacle) && always_runs(block, root, host))
}

/// The values of a loop that one is computed from, itself first. Only the operands of those that are open count.
pub fn sources(value: Value, natural: Loop, is_open: impl Fn(Value) -> bool) -> impl Iterator<Item = Value> {
    let operands = move |value: Value| is_open(value).then(|| value.operands().filter(move |&it| natural.defines(it)));
    reached(natural.defines(value).then_some(value), move |value| operands(value).into_iter().flatten())
}

/// Whether a comparison plainly follows what its loop loads or shifts, so that it counts no iterations.
pub fn is_about_data(test: Value, natural: Loop) -> bool {
    use Opcode::*;
    let sources = |start: Value| {
        let is_open = |it: Value| {
            matches!(it.opcode(), Some(Phi | Add | Sub | GetElementPtr | ZExt | SExt | Trunc | LShr | AShr))
        };
        self::sources(start, natural, is_open).take(MOST_SOURCES).collect::<Vec<_>>()
    };
    let is_own_phi = |value: Value| value.opcode() == Some(Phi) && value.block() == Some(natural.header());
    let is_updated_by = |value: Value, opcodes: &[Opcode]| {
        let updates = |next: Value| next.opcode().is_some_and(|it| opcodes.contains(&it)) && next.operand(0) == value;
        is_own_phi(value) && natural.latch().is_some_and(|latch| updates(value.incoming_from(latch)))
    };
    let walks = |value: Value| is_updated_by(value, &[Add, GetElementPtr]);
    let is_data = |value: Value| {
        is_updated_by(value, &[LShr, AShr, Shl, Mul, UDiv, SDiv])
            || value.opcode() == Some(Load) && sources(value.operand(0)).into_iter().any(walks)
    };
    matches!(test.opcode(), Some(ICmp | FCmp))
        && test.operands().filter(|&side| natural.defines(side)).flat_map(sources).any(is_data)
}

/// A block outside all nests that ends a cycle with more than one entry.
pub fn irreducible_block(host: &Host, in_nest: impl Fn(Block) -> bool) -> Option<Block> {
    let mut on_path = HashMap::new();
    let mut work = Vec::from_iter(host.function.blocks().next().map(|entry| (entry, true)));
    while let Some((block, entering)) = work.pop() {
        if !entering {
            on_path.insert(block, false);
        } else if let Entry::Vacant(state) = on_path.entry(block) {
            state.insert(true);
            work.push((block, false));
            for to in block.successors() {
                if on_path.get(&to) == Some(&true) && !host.dominates(to, block) && !in_nest(block) {
                    return Some(block);
                }
                work.extend((!on_path.contains_key(&to)).then_some((to, true)));
            }
        }
    }
    None
}
