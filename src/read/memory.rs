//! What the reader has worked out about values, and how much work that has taken.

use super::formula::Formula;
use super::sym::{Assumed, Sym};
use crate::llvm::Value;
use crate::model::{LoopId, Poly};
use rustc_hash::FxHashMap as HashMap;

/// How far to follow one computation, and all of them together.
const DEPTH: usize = 200;
const MOST_STEPS: usize = 12_000;

/// The counter's values when the exit is first tested and when it is taken.
#[derive(Clone)]
pub struct Trips {
    pub first: Poly,
    pub last: Poly,
    /// What must hold when the loop starts, and in each iteration that reaches the test.
    pub on_entry: Vec<Assumed>,
    pub on_test: Vec<Assumed>,
}

/// What has been worked out so far.
#[derive(Default)]
pub struct Memory {
    pub outside: HashMap<Value, Sym>,
    /// For each address, the first load of a pointer from it that was met outside the nest.
    pub first_loads: HashMap<Value, Value>,
    /// Valid under `known` only.
    pub inside: HashMap<Value, Sym>,
    pub header_phis: HashMap<Value, Sym>,
    pub trips: HashMap<LoopId, Option<Trips>>,
    /// Conditions that hold for the purpose at hand.
    pub known: Vec<Formula>,
    pub open_operations: usize,
    depth: usize,
    pub outside_depth: usize,
    steps: usize,
}

impl Memory {
    pub fn forget(&mut self) {
        (self.inside, self.header_phis, self.trips) = Default::default();
    }

    /// Counts a step down. Returns false, and counts none, once the work or the depth is used up.
    pub fn enter(&mut self) -> bool {
        self.steps += 1;
        let allowed = self.steps < MOST_STEPS && self.depth < DEPTH;
        self.depth += usize::from(allowed);
        allowed
    }

    pub fn is_spent(&self) -> bool {
        self.steps >= MOST_STEPS
    }

    pub fn leave(&mut self) {
        self.depth -= 1;
    }
}
