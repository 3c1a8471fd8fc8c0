//! Makes `skip=NAME` hold after NAME has been inlined.
//!
//! While the function still stands alone, every instruction of its loops gets a mark, which inlining copies. A loop
//! property would not do: LLVM loses those when it rewrites a latch, and keeps blocks for them that it would merge.

use crate::llvm::{Block, Host, Loop};

const MARK: &str = "loop-interchange.skip";

pub fn mark_loops(host: &Host) {
    let (function, blocks) = (host.function, host.top_loops().into_iter().flat_map(Loop::blocks));
    blocks.flat_map(Block::instructions).for_each(|each| function.set_metadata(each, MARK, function.tuple(&[])));
}

/// The largest loops under `root`, or that one itself, that hold no marked code.
pub fn unmarked(root: Loop, host: &Host) -> Vec<Loop> {
    let mut instructions = root.blocks().into_iter().flat_map(Block::instructions);
    if instructions.any(|each| host.function.metadata(each, MARK).is_some()) {
        root.children().into_iter().flat_map(|child| unmarked(child, host)).collect()
    } else {
        vec![root]
    }
}
