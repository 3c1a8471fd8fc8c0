//! Strips that keep in cache what an order would otherwise fetch again.

use super::cost::{Profile, trips};
use super::size::{at_least, most_trips};
use super::stride::Stride;
use crate::model::{Check, LoopId, Poly, Reason};
use crate::solver::Prover;

/// A loop to cut into strips, with the loop over them in front of the loop `outside`.
#[derive(Clone, Copy, Debug)]
pub struct Cut {
    pub id: LoopId,
    pub length: i128,
    pub outside: LoopId,
}

/// The rows that a strip of a transposition crosses. More than a cache set has ways evict each other when the pitch
/// is a power of two, and no wider strip was faster at other pitches.
const CROSSED_ROWS: i128 = 8;
/// Tiles alone pay from about this many iterations of both loops.
const LEAST_TRIPS: i128 = 256;

/// With no other change, they pay for sure only for a matrix beyond the caches, or with a pitch that is a multiple of
/// this many bytes, whose rows fall into few cache sets.
const LEAST_ELEMENTS: i128 = 4_000_000;
const CONFLICTING_PITCH: i128 = 1024;

/// Ways to tile a run in an order, best first.
pub fn tilings(profile: &Profile, order: &[LoopId]) -> Vec<Vec<Cut>> {
    let mut tilings = across(profile, order).or_else(|| reused(profile, order)).unwrap_or_default();
    for cuts in &mut tilings {
        cuts.retain(|cut| trips(profile.nest, cut.id) > cut.length as f64 && !profile.nest.at(cut.id).has_pragmas);
    }
    tilings.retain(|cuts| !cuts.is_empty());
    tilings
}

/// The loop along which a stream that the innermost loop crosses lies in memory, as in a transposition.
fn crossed_loop(profile: &Profile, order: &[LoopId]) -> Option<LoopId> {
    let (&inner, outer) = order.split_last()?;
    let crossed = profile
        .streams
        .iter()
        .filter(|stream| profile.short_stride(stream, inner).is_none() && !stream.may_be_unit(inner));
    crossed
        .flat_map(|stream| {
            outer.iter().copied().filter(|&id| profile.short_stride(stream, id).is_some_and(|bytes| bytes > 0))
        })
        .max()
}

fn across(profile: &Profile, order: &[LoopId]) -> Option<Vec<Vec<Cut>>> {
    Some(vec![vec![Cut { id: *order.last()?, length: CROSSED_ROWS, outside: crossed_loop(profile, order)? }]])
}

/// Strips for a matrix that the two innermost loops sweep again in each iteration of the loop around them.
fn reused(profile: &Profile, order: &[LoopId]) -> Option<Vec<Vec<Cut>>> {
    let &[.., outside, rows, columns] = order else { return None };
    let swept = |stream: &&super::cost::Stream| {
        stream.stride(outside).is_zero() && !stream.stride(rows).is_zero() && !stream.stride(columns).is_zero()
    };
    let bytes: i128 = profile.streams.iter().filter(swept).map(|stream| i128::from(stream.access.bytes)).sum();
    let width = (profile.target.l1_bytes / 8).checked_div(bytes)?;
    let height = profile.target.l2_bytes / 2 / (width * bytes).max(1);
    let [rows, columns] =
        [(rows, height), (columns, width)].map(|(id, length)| Cut { id, length: length.max(4), outside });
    Some(if profile.has_recurrence(columns.id) { vec![vec![rows]] } else { vec![vec![columns, rows], vec![columns]] })
}

/// Whether tiles alone are worth a copy of a run whose order stays.
pub fn pays_alone(profile: &Profile) -> bool {
    crossed_loop(profile, &profile.run.loops).is_some()
}

/// Where the gain comes from tiles more than from the order, tests that lines would be evicted before they are used up.
pub fn size_tests(profile: &Profile, order: &[LoopId], prover: &mut Prover) -> Vec<Check> {
    let crossed = crossed_loop(profile, order).filter(|_| profile.cost(order) > 0.6 * profile.cost(&profile.run.loops));
    let inner = order[order.len() - 1];
    let trips: Vec<_> = crossed
        .into_iter()
        .flat_map(|crossed| [inner, crossed])
        .filter_map(|id| most_trips(profile, id, prover))
        .collect();
    let mut checks: Vec<_> = trips.iter().map(|trips| at_least(trips.clone(), LEAST_TRIPS, Reason::Size)).collect();
    if let ([rows, columns], true) = (&trips[..], order == profile.run.loops) {
        let symbols = &profile.nest.symbols;
        let pitches = profile.streams.iter().filter_map(|stream| match stream.stride(inner) {
            Stride::Constant(bytes) if *bytes >= CONFLICTING_PITCH => Some(Poly::from(*bytes)),
            Stride::RunTime(bytes) if symbols.loops(bytes).is_empty() => Some(bytes.clone()),
            _ => None,
        });
        let conflicts = pitches.map(|pitch| symbols.div(&pitch, &CONFLICTING_PITCH.into()) * CONFLICTING_PITCH - pitch);
        checks.push(at_least(
            conflicts.fold(rows * columns - LEAST_ELEMENTS, |a, b| symbols.max(a, b)),
            0,
            Reason::Size,
        ));
    }
    checks
}
