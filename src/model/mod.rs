//! Plain data that the phases hand to each other. Nothing here knows LLVM.

mod guard;
mod interval;
mod nest;
mod plan;
mod poly;
mod refusal;
#[cfg(test)]
pub mod sample;
mod schedule;
mod statement;
mod symbols;

pub use guard::{Apart, Check, Family, Guard, Reason, Scan, Step, Test};
pub use interval::{FAR, Interval};
pub use nest::{
    Assumption, Group, InvariantLoad, Loop, LoopId, LoopSet, Nest, Scalar, ScalarId, ValueType, remove_dead_statements,
};
pub use plan::{CountedLoop, Heat, Node, Plan, Slots};
pub use poly::{Monomial, Poly, Var};
pub use refusal::{Limit, Refusal};
pub use schedule::{Dim, Schedule};
pub use statement::{Access, Action, Address, Effect, Flag, Operator, Place, Predicate, Statement, ValueId};
pub use symbols::{Symbol, Symbols};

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
