//! Turns a loop tree in normal form into a [`Nest`]. It changes nothing.
//!
//! 1. `control` finds each loop's counted exit and sets the side exits aside.
//! 2. `body` walks the blocks in order and writes statements, with `instructions` and `scalars`.
//!    Addresses and conditions come from `symbolic`, `conditions` and `induction`.
//! 3. `tidy` removes what is dead, and `fixed` lists the loads that the guard is to make.
//!
//! `reader` holds the state that these steps share. It and the types that it is made of import none of the steps.
//!
//! Reading goes on past an obstacle, so that a remark can still say how the nest walks memory.

mod body;
mod carried;
mod conditions;
mod context;
pub mod contraction;
mod control;
mod errno;
mod fixed;
mod formula;
pub mod glance;
mod idioms;
mod induction;
mod instructions;
mod memory;
mod nonlinear;
mod origin;
mod precision;
mod reader;
mod reduction;
mod scalars;
mod selects;
mod shape;
pub mod survey;
mod sym;
mod symbolic;
mod tidy;

pub use origin::Origin;

use crate::llvm::{Host, Loop};
use crate::model::{LoopId, Nest, Refusal};
use reader::{Reader, Spot};

pub struct Reading {
    pub nest: Nest,
    pub origin: Origin,
    /// The first reason why the nest must stay. If there is one, the nest is only a sketch.
    pub obstacle: Option<Refusal>,
    /// Whether an invariant branch chooses between loops, so that `version` made a difference.
    pub has_versions: bool,
}

/// Reads the nest under `root`. Of two loops that an invariant branch chooses between, `version` picks one.
pub fn nest(root: Loop, host: &Host, version: usize) -> Reading {
    let mut reader = Reader::new(root, host, version);
    match reader.find_shapes() {
        Ok(()) => {
            reader.read_loop(LoopId(0), &Spot::default());
            reader.tidy();
        }
        Err(refusal) => reader.refuse(refusal),
    }
    Reading { nest: reader.nest, origin: reader.origin, obstacle: reader.obstacle, has_versions: reader.has_versions }
}
