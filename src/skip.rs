//! Makes `skip=NAME` hold after NAME has been inlined.
//!
//! While the function still stands alone, every instruction of its loops gets a mark, which inlining copies. A loop
//! property would not do: LLVM loses those when it rewrites a latch, and keeps blocks for them that it would merge.
//!
//! What rustc has inlined before LLVM sees it can be known by its debug information only.

use crate::llvm::{Block, Function, Host, Location, Loop, Value};
use crate::options::Options;
use std::iter::successors;

const MARK: &str = "loop-interchange.skip";

pub fn mark_loops(host: &Host) {
    let (function, blocks) = (host.function, host.top_loops().into_iter().flat_map(Loop::blocks));
    blocks.flat_map(Block::instructions).for_each(|each| function.set_metadata(each, MARK, function.tuple(&[])));
}

pub fn is_marked(instruction: Value, function: Function) -> bool {
    function.metadata(instruction, MARK).is_some()
}

/// The largest loops under `root`, or that one itself, that hold no skipped code.
pub fn remaining(root: Loop, host: &Host, options: &Options) -> Vec<Loop> {
    let mut instructions = root.instructions();
    let is_marked = instructions.any(|each| is_marked(each, host.function));
    let places = root.tree().into_iter().flat_map(Loop::back_edges).map(Location::of);
    let mut frames = places.flat_map(|place| successors(place, |frame| frame.caller()));
    if is_marked || !options.skip.is_empty() && frames.any(|frame| options.skips(&frame.symbol())) {
        root.children().into_iter().flat_map(|child| remaining(child, host, options)).collect()
    } else {
        vec![root]
    }
}
