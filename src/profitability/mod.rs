//! What a schedule costs, and the schedules worth trying, best first. Nothing here can make a result wrong.

mod blocks;
mod candidates;
mod comparison;
mod compute;
mod cost;
mod features;
mod guards;
mod in_place;
mod iteration;
mod memory;
mod offers;
mod passes;
mod positions;
mod products;
mod ragged;
mod recipes;
mod search;
mod sizes;
mod stages;
mod steps;
pub mod streams;
pub mod stride;
pub mod sweeps;
mod tabulating;
#[cfg(test)]
mod tests;
mod thresholds;
mod tiles;
mod weights;
pub mod widening;
pub mod written;

pub use comparison::{Subject, Worth};
pub use offers::Candidate;
pub use search::Search;
pub use sizes::{Pitches, Scenario, Sizes, is_tiled};
pub use streams::worst_access;

use crate::model::ScalarId;
use crate::model::ValueId;
use rustc_hash::FxHashMap as HashMap;

/// The machine that the code is for.
#[derive(Clone, Debug, PartialEq)]
pub struct Target {
    pub line_bytes: i128,
    pub l1_bytes: i128,
    pub l2_bytes: i128,
    pub vectors: Vectors,
    /// The wider ones that a copy may ask the processor for, widest first.
    pub wider: Vec<Vectors>,
    pub has_pool: bool,
    /// Whether the code around the nest takes memory from the pool, which the original does without.
    pub has_claimed: bool,
    /// The instructions that an inspector spends on each iteration of the outermost loop, which the nest does not show.
    pub inspection: f64,
    /// Whether the original runs without vectors, for a reason that the nest does not show.
    pub is_scalar: bool,
    /// By loop: its mean trips, if PGO has counted them.
    pub counted_trips: Vec<Option<f64>>,
    /// Whether each condition only says that two indices differ, so that it nearly always holds.
    pub only_skips_diagonals: bool,
    /// What innermost loops carry and no vectors can, though each operation on its own may be regrouped.
    pub recurrences: Vec<ScalarId>,
    /// Whether one of them keeps the last of some integers. LLVM may find vectors for that in the original, but not in a copy.
    pub keeps_last: bool,
    /// By the instruction that a statement computes.
    pub operations: HashMap<ValueId, Operation>,
}

/// A set of vector registers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Vectors {
    /// Zero if there are none.
    pub bytes: i128,
    pub registers: i128,
    /// Whether a product and a sum are one instruction.
    pub fuses: bool,
    /// Whether a load or store can leave lanes out.
    pub masks: bool,
    /// Whether one instruction can put narrow lanes into any order.
    pub shuffles: bool,
}

/// What an instruction costs, in cycles.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Operation {
    pub latency: f64,
    /// From the start of one to that of the next.
    pub interval: f64,
    /// The same for a whole vector register, unless it must be done lane by lane.
    pub vector_interval: Option<f64>,
    pub is_float: bool,
    /// Whether LLVM may regroup a chain of them.
    pub is_associative: bool,
    /// Whether it is a product and a sum.
    pub is_double: bool,
    /// Whether the back end makes a branch of it where it lies on a chain.
    pub may_branch: bool,
    /// Where the program's own code makes it lane by lane or through a call.
    pub slow: Option<Slow>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Slow {
    pub interval: f64,
    /// Whether only a copy for wider vectors does better.
    pub needs_wider: bool,
}

impl Operation {
    pub const SIMPLE: Self = Self {
        latency: 1.0,
        interval: 0.25,
        vector_interval: Some(0.4),
        is_float: false,
        is_associative: false,
        is_double: false,
        may_branch: false,
        slow: None,
    };

    /// Whether it is not pipelined, like a division.
    pub fn is_slow(&self) -> bool {
        self.interval >= 3.0
    }
}

impl Target {
    /// The vectors of AVX2, if a copy may ask for them.
    pub fn avx2(&self) -> Option<Vectors> {
        self.wider.iter().copied().find(|wider| wider.bytes == 32)
    }

    /// Zero stands for a size that the target does not report.
    pub fn new(line_bytes: u32, l1_bytes: u32, l2_bytes: u32, vectors: Vectors) -> Self {
        let or = |size: u32, default: i128| if size == 0 { default } else { size.into() };
        Self {
            line_bytes: or(line_bytes, 64),
            l1_bytes: or(l1_bytes, 32 << 10),
            // LLVM reports 256 KiB for every x86 processor, and few now have less than twice that.
            l2_bytes: or(l2_bytes, 0).max(512 << 10),
            vectors,
            wider: Vec::new(),
            has_pool: false,
            inspection: 0.0,
            has_claimed: false,
            is_scalar: false,
            counted_trips: Vec::new(),
            recurrences: Vec::new(),
            keeps_last: false,
            only_skips_diagonals: false,
            operations: HashMap::default(),
        }
    }
}
