//! The guard's tests that a new order pays at the sizes and strides that the program meets.

use super::cost::{Profile, constant_trips};
use super::stride::Stride;
use crate::model::{Check, LoopId, LoopSet, Poly, Reason, Test};
use crate::solver::Prover;

/// The shortest new inner loop that makes up for starting it, and the shortest old one that was worth replacing.
const NEW_INNER_TRIPS: i128 = 12;
const OLD_INNER_TRIPS: i128 = 8;
/// The guard's pass over a table of rows takes about as long as this many elements of each, and so many in all.
const ROW_TRIPS: i128 = 48;
const ROW_ELEMENTS: i128 = ROW_TRIPS * ROW_TRIPS;
/// A run-time stride up to this many cache lines still gains from being innermost.
const SMALL_STRIDE_LINES: i128 = 4;

pub fn at_least(poly: Poly, least: i128, reason: Reason) -> Check {
    Check { test: Test::NotNegative(poly - least), scan: None, reason }
}

/// The most trips that a loop makes around a run, where the guard can tell.
pub fn most_trips(profile: &Profile, id: LoopId, prover: &mut Prover) -> Option<Poly> {
    let (counter, tests) = (Poly::from(profile.nest.symbols.counter(id)), profile.run.predicate().tests);
    Some(prover.highest(&counter, &tests, LoopSet::NONE)? - prover.lowest(&counter, &tests, LoopSet::NONE)? + 1)
}

/// Tests that the loops are long enough. For constant lengths, the cost model has decided already.
pub fn length_tests(profile: &Profile, order: &[LoopId], has_rows: bool, prover: &mut Prover) -> Vec<Check> {
    let kept = order.iter().rev().zip(profile.run.loops.iter().rev()).take_while(|(new, old)| new == old).count();
    let Some(depth) = (order.len() - kept).checked_sub(1) else { return Vec::new() };
    let (new, old) = if has_rows {
        (ROW_TRIPS, OLD_INNER_TRIPS)
    } else if kept > 0 {
        (OLD_INNER_TRIPS, OLD_INNER_TRIPS)
    } else {
        (NEW_INNER_TRIPS, OLD_INNER_TRIPS)
    };
    let wanted = [(order[depth], new), (profile.run.loops[depth], old)];
    let open = wanted.into_iter().filter(|&(id, _)| has_rows || constant_trips(profile.nest, id).is_none());
    let mut lengths: Vec<_> = open.filter_map(|(id, least)| Some((most_trips(profile, id, prover)?, least))).collect();
    if let ([(new, _), (old, _)], true) = (&lengths[..], has_rows) {
        lengths.push((new * old, ROW_ELEMENTS));
    }
    lengths.into_iter().map(|(length, least)| at_least(length, least, Reason::Size)).collect()
}

/// Tests that the run-time strides which the cost model took to be small are so.
pub fn stride_tests(profile: &Profile, order: &[LoopId]) -> Vec<Check> {
    let (new, old) = (order[order.len() - 1], profile.run.loops[order.len() - 1]);
    let invariant = |poly: &Poly| profile.nest.symbols.loops(poly).is_empty();
    let mut checks = Vec::new();
    for stream in profile.streams.iter().filter(|stream| new != old && stream.may_be_unit(new)) {
        let Stride::RunTime(stride) = stream.stride(new) else { continue };
        if !invariant(stride) {
            continue;
        }
        checks.push(at_least(stride.clone(), 0, Reason::Strides));
        checks.push(at_least(-stride, -SMALL_STRIDE_LINES * profile.target.line_bytes, Reason::Strides));
        match stream.stride(old) {
            Stride::RunTime(other) if invariant(other) => checks.push(at_least(other - stride, 1, Reason::Strides)),
            _ => {}
        }
    }
    checks
}
