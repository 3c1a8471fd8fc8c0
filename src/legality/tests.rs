//! Single facts, and seeded comparisons with brute force.

mod brute_force;
mod facts;
mod properties;
mod ragged;
mod random;
mod schedules;
mod tables;

use super::{Checker, Conditions, Oracle, Relation, sites};
use crate::model::{Guard, LoopId, Nest, Poly, Schedule};
use crate::solver::domain::Budget;
use std::cmp::Ordering;

/// How the first access's counters compare with the second's. Other loops may differ in any way.
type Directions = Vec<(LoopId, Ordering)>;

/// The guard under which the nest's first and last access do not conflict in such iterations.
fn rule_out(nest: &Nest, directions: &[(LoopId, Ordering)]) -> Option<Guard> {
    let (sites, budget): (Vec<_>, _) = (nest.statements().flat_map(sites).collect(), Budget::default());
    let relation = directions.iter().fold(Relation::default(), |relation, &(id, ordering)| {
        let counter = &Poly::from(nest.symbols.counter(id));
        match ordering {
            Ordering::Less => relation.less(counter, counter),
            Ordering::Equal => relation.equal(counter, counter),
            Ordering::Greater => relation.greater(counter, counter),
        }
    });
    let mut oracle = Oracle::new(nest, Conditions::of(nest, &budget).ok()?).ok()?;
    oracle.rule_out(sites[0], sites[sites.len() - 1], &relation).then_some(())?;
    oracle.into_conditions()?.into_guard(nest, Vec::new(), Vec::new()).ok()
}

/// The guard under which a schedule is right, if there is one.
fn allow(nest: &Nest, schedule: Schedule) -> Option<Guard> {
    let budget = Budget::default();
    Some(Checker::new(nest, &budget).ok()?.check(&schedule.buffer(nest).ok()?, &[], &[]).ok()?.guard().clone())
}
