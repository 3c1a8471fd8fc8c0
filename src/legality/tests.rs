//! Single facts, and seeded comparisons with brute force.

mod brute_force;
mod facts;
mod properties;
mod random;

use super::domain::Budget;
use super::{Conditions, Oracle, check_order, sites};
use crate::model::{Guard, LoopId, Nest, Schedule};
use std::cmp::Ordering;

/// The guard under which an oracle agrees, if it does and the guard can pass.
fn guard_for(nest: &Nest, agrees: impl FnOnce(&mut Oracle) -> bool) -> Option<Guard> {
    let budget = Budget::default();
    let mut oracle = Oracle::new(nest, Conditions::of(nest, &budget).ok()?).ok()?;
    agrees(&mut oracle).then_some(())?;
    oracle.into_conditions()?.into_guard(nest, Vec::new(), Vec::new()).ok()
}

/// The guard under which the nest's first and last access do not conflict in such iterations.
fn rule_out(nest: &Nest, pattern: &[(LoopId, Ordering)]) -> Option<Guard> {
    let sites: Vec<_> = nest.statements().flat_map(sites).collect();
    guard_for(nest, |oracle| oracle.rule_out(sites[0], sites[sites.len() - 1], pattern))
}

fn allow(nest: &Nest, schedule: &Schedule) -> Option<Guard> {
    guard_for(nest, |oracle| check_order(&nest.groups, &nest.scalars, schedule, oracle).is_ok())
}
