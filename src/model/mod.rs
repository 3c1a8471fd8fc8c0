//! Plain data that the phases hand to each other. Nothing here knows LLVM.

mod conjuncts;
mod guard;
#[cfg(test)]
pub mod interpret;
mod interval;
mod leaf;
mod nest;
mod poly;
mod program;
pub mod pseudocode;
mod refusal;
#[cfg(test)]
pub mod sample;
mod schedule;
mod statement;
mod symbols;
mod tables;
mod words;

pub use guard::{Apart, Check, Columns, Family, Footprint, Guard, Reason, Scan, Step, Survey, Test};
pub use interval::{FAR, Interval};
pub use leaf::Inverse;
pub use nest::{
    Assumption, Clearances, Group, InvariantLoad, Loop, LoopId, LoopSet, Nest, Operands, Scalar, ScalarId, ValueType,
    remove_dead_statements, remove_dead_statements_of,
};
pub use poly::{Monomial, Poly, Var};
pub use program::{
    BUFFER_ALIGNMENT, Block, CountedLoop, Heat, LEAST_RUN, LONG_LOOP, Lanes, Node, Program, Quorum, ROW_PIECE_BYTES,
    SCATTERED_RUN, SMALL_STRIDE, Storage, blocks,
};
pub use refusal::{Limit, Refusal};
pub use schedule::{
    Ancestor, Array, Band, Buffer, Choice, Condition, Leaf, Mode, Placed, Schedule, Tree, bands, placed, placed_among,
    visit, visit_leaves,
};
pub use statement::{Access, Action, Address, Effect, Flag, Operator, Place, Predicate, Statement, ValueId};
pub use symbols::{CLAMP_BITS, MOST_CLAMPS, Symbol, Symbols};
pub use tables::Statistic;
pub use words::{WORD_BYTES, words};

/// A constant stride from here on is a row pitch, which a run-time step may well stay below.
pub const PITCH_BYTES: i128 = 256;

/// Adds the items that a list lacks. Lists stand in for sets wherever order could reach the output.
pub fn extend_unique<T: PartialEq>(list: &mut Vec<T>, items: impl IntoIterator<Item = T>) {
    for item in items {
        if !list.contains(&item) {
            list.push(item);
        }
    }
}

/// The items without repeats, in their first order.
pub fn unique<T: PartialEq>(items: impl IntoIterator<Item = T>) -> Vec<T> {
    let mut list = Vec::new();
    extend_unique(&mut list, items);
    list
}

/// Some nodes of a graph and all that they lead to, each once and breadth first.
pub fn reached<T: Copy + Eq + std::hash::Hash, Next: IntoIterator<Item = T>>(
    starts: impl IntoIterator<Item = T>,
    mut successors: impl FnMut(T) -> Next,
) -> impl Iterator<Item = T> {
    let mut seen = indexmap::IndexSet::<T, rustc_hash::FxBuildHasher>::from_iter(starts);
    (0..).map_while(move |at| seen.get_index(at).copied().inspect(|&node| seen.extend(successors(node))))
}
