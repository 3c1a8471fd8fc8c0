//! The blocks that make a loop a counted one.

use crate::llvm::Block;
use crate::model::LoopId;

#[derive(Clone)]
pub struct Shape {
    pub path: Vec<LoopId>,
    pub header: Block,
    pub preheader: Block,
    pub latch: Block,
    /// The counted exit leads from `exiting` to `exit`.
    pub exiting: Block,
    pub exit: Block,
    /// Whether all the work comes after the exit test, so that the copy needs no iteration for the last test.
    pub tests_first: bool,
    /// The blocks of the body, each after those that lead to it. An inner loop's header stands for that loop.
    pub order: Vec<Block>,
}
