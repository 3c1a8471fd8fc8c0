//! What the cost model counts in a finished schedule, and how the counts become cycles.
//!
//! Each count keeps a unit of the processor busy for as many cycles as its weight says. The units work side by side, so
//! the busiest sets the pace, and a little more where several are nearly as busy. `bench/fit.py` fits the weights to timings.
//!
//! The original and a copy have weights of their own. The fit punishes a promised gain that turns out a loss, so what the
//! model knows least about comes out cheap in the original and dear in a copy.

use super::weights::WEIGHTS;
use std::ops::{Index, IndexMut};

#[derive(Clone, Copy, Debug)]
pub enum Feature {
    Instructions,
    /// Taken branches at the ends of innermost loops.
    Iterations,
    /// The original's tests for panics.
    BoundsChecks,
    Loads,
    Stores,
    /// The same again for whole vectors, in cache lines. The wider they are, the more of them span two lines.
    LoadedLines,
    StoredLines,
    /// Loads and stores for which a mask leaves lanes out, and the lanes of those that the processor has no mask for.
    MaskedMoves,
    EmulatedMasks,
    /// The floats that a copy masks, so that operations on them under a condition raise no flag.
    MaskedOperands,
    Shuffles,
    /// Instructions on whole vectors.
    VectorInstructions,
    /// Values and addresses for which there is no register.
    Spills,
    /// The intervals of pipelined operations, on scalars and on vectors, and of divisions, roots and calls.
    ScalarArithmetic,
    VectorArithmetic,
    FloatDivisions,
    VectorDivisions,
    SlowOperations,
    /// Loads and stores of numbers that no register of the usual kinds holds, such as x87's.
    WideNumbers,
    /// Branches on data, and those that go either way by chance in a nest too long to be learnt.
    Branches,
    Mispredictions,
    /// The latency of the longest chain through an innermost loop, beyond what a small and a large window of
    /// instructions can overlap with the next pass.
    Chain,
    LongChain,
    /// The links of that chain that go through memory. Some processors rename those of integers.
    Forwards,
    IntegerForwards,
    /// The same two for the chain from each pass through an innermost loop to the next, and its links between vectors.
    PassChain,
    PassForwards,
    VectorForwards,
    /// Passes through an innermost loop: a scalar one, a vector one, and one over a tile of registers.
    ScalarStarts,
    VectorStarts,
    TileStarts,
    /// The addresses that such a pass sets up.
    Addresses,
    /// Passes whose end is hard to predict, because their length varies or is large.
    UnevenEnds,
    LongEnds,
    /// Loads and stores ahead of a pass and behind it.
    HeldMoves,
    /// The instructions of the iterations beside whole vectors, and beside whole strips and tiles.
    Remainders,
    Edges,
    /// The instructions of the edges along a diagonal, and of a tile's passes that end there.
    UnevenEdges,
    UnevenTiles,
    /// Passes through the loops further out around a tile in a triangle, and such leaves.
    UnevenStarts,
    UnevenLeaves,
    /// Passes through the loops further out, and through those over strips.
    OuterStarts,
    Strips,
    /// For each cache: the lines that miss it in order, those that miss it after a jump, and the written ones of each.
    L1Streamed,
    L1Jumps,
    L1StreamedWrites,
    L1JumpWrites,
    L2Streamed,
    L2Jumps,
    L2StreamedWrites,
    L2JumpWrites,
    L3Streamed,
    L3Jumps,
    L3StreamedWrites,
    L3JumpWrites,
    /// Misses of rows that fall into few sets.
    L1Conflicts,
    L2Conflicts,
    /// Jumps past the second cache times the instructions between them, which keep their misses from overlapping.
    StalledJumps,
    /// Pages that miss the first and the second cache of addresses.
    Pages,
    FarPages,
    /// The call of a guard, its tests, the test of the processor, and a claim of memory from the pool.
    Guards,
    GuardTests,
    Dispatches,
    PoolClaims,
    /// Rows behind pointers that the guard visits, and the written ones among them.
    Rows,
    WrittenRows,
    /// Flags that are counted to see whether most hold.
    Votes,
}

#[derive(Clone, Copy, Debug)]
pub enum Unit {
    Front,
    Load,
    Store,
    Arithmetic,
    Latency,
    Memory,
    /// Calls, divisions of integers and late loads, which fill the window of instructions and so overlap with nothing.
    Stalls,
    /// What else overlaps with nothing.
    Serial,
}

#[derive(Clone, Copy)]
pub struct Counts([f64; Feature::Votes as usize + 1]);

impl Default for Counts {
    fn default() -> Self {
        Self([0.0; Feature::Votes as usize + 1])
    }
}

impl Index<Feature> for Counts {
    type Output = f64;

    fn index(&self, feature: Feature) -> &f64 {
        &self.0[feature as usize]
    }
}

impl IndexMut<Feature> for Counts {
    fn index_mut(&mut self, feature: Feature) -> &mut f64 {
        &mut self.0[feature as usize]
    }
}

impl Counts {
    pub fn add(&mut self, feature: Feature, count: f64) {
        self[feature] += count;
    }

    pub fn add_all(&mut self, other: &Self, times: f64) {
        self.0.iter_mut().zip(&other.0).for_each(|(own, other)| *own += times * other);
    }

    /// The count that each weight applies to.
    pub fn by_weight(&self) -> impl Iterator<Item = f64> {
        WEIGHTS.iter().map(|&(feature, ..)| self[feature])
    }

    /// The cycles for which each unit is busy.
    pub fn busy(&self, is_original: bool) -> [f64; Unit::Serial as usize + 1] {
        let mut busy = [0.0; Unit::Serial as usize + 1];
        for &(feature, unit, in_original, in_copy) in WEIGHTS {
            busy[unit as usize] += self[feature] * if is_original { in_original } else { in_copy };
        }
        busy
    }

    /// `margin` multiplies all but stalls and the wait for memory, which cost a copy what they cost the original.
    pub fn cycles(&self, is_original: bool, margin: f64) -> f64 {
        let [computing @ .., memory, stalls, serial] = self.busy(is_original);
        let side_by_side = computing.iter().map(|cycles| margin * cycles).chain([memory]);
        stalls + margin * serial + side_by_side.map(|cycles| cycles.powi(4)).sum::<f64>().sqrt().sqrt()
    }
}
