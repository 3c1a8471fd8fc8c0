//! What sets the speed of a nest that was read whole and stays.
//!
//! The cost model is asked about machines that each lack one limit. The limit whose removal gains is the one that holds.

use crate::llvm::{Host, Loop};
use crate::model::{Action, Effect, Group, Nest, Statement};
use crate::profitability::streams::{Stream, streams, worst_access_in};
use crate::profitability::stride::Stride;
use crate::profitability::written::{Estimate, estimates};
use crate::profitability::{Target, Vectors};
use crate::remarks::{Bottleneck, Part};
use crate::{extract, machine};
use itertools::Itertools;

/// A limit holds if the nest would be this many times as fast without it.
const MATTERS: f64 = 1.3;
/// Memory is the limit if the nest would be this many times as fast without cache misses.
const MEMORY_BOUND: f64 = 1.6;
/// A group with less than this share of the largest one's cycles has no say.
const MINOR: f64 = 0.25;
/// An innermost loop with fewer trips spends much of its time starting and ending.
const SHORT_TRIPS: f64 = 16.0;
/// A stride of more elements keeps LLVM from vectors.
const DENSE: i128 = 4;

/// `widened` are the innermost loops that have a copy of their own.
pub fn of(part: &Part, host: &Host, widened: &[Loop]) -> Option<Bottleneck> {
    let Part { nest, origin, .. } = *part;
    let is_innermost = |&at: &usize| !nest.groups[at].loops.is_empty() && nest.is_leaf(&nest.groups[at]);
    let groups = part.groups.iter().copied().filter(is_innermost).collect_vec();
    let estimates = estimates(nest, &groups, &machines(machine::target(host, nest, origin, true)))?;
    let ranked = groups.into_iter().zip(estimates).sorted_by(|a, b| b.1.cycles[0].total_cmp(&a.1.cycles[0]));
    let ranked = ranked.collect_vec();
    let least = MINOR * ranked.first()?.1.cycles[0];
    let major = ranked.iter().filter(|(_, estimate)| estimate.cycles[0] >= least);
    let each = major.map(|(at, estimate)| {
        let inner = origin.loops[nest.groups[*at].loops.last()?.index()];
        of_group(nest, *at, estimate, widened.contains(&inner).then_some(inner))
    });
    let worst = each.collect::<Option<Vec<_>>>()?.into_iter().min_by_key(|bottleneck| bottleneck.is_limit())?;
    // The steps of a factorisation wait for memory each, and gain much when several run together.
    let is_repeated = || part.root.parent().is_some() || extract::is_called_in_loop(host.function, 1);
    Some(match worst {
        Bottleneck::Bandwidth if is_repeated() => Bottleneck::Repeated(part.root.parent()),
        _ => worst,
    })
}

/// The machine itself, and then without cache misses: as it is, with no latency, with no vectors, and with AVX2.
fn machines(real: Target) -> [Target; 5] {
    let cached = Target { l1_bytes: 1 << 50, l2_bytes: 1 << 50, ..real.clone() };
    let mut prompt = cached.clone();
    prompt.operations.values_mut().for_each(|operation| operation.latency = 0.0);
    let with = |vectors| Target { vectors, ..cached.clone() };
    let avx2 = real.wider.iter().copied().find(|wider| wider.bytes == 32).unwrap_or(real.vectors);
    let (scalar, wide) = (with(Vectors { bytes: 0, ..real.vectors }), with(avx2));
    [real, cached, prompt, scalar, wide]
}

fn of_group(nest: &Nest, at: usize, estimate: &Estimate, widened: Option<Loop>) -> Option<Bottleneck> {
    let (group, [real, cached, prompt, scalar, wide]) = (&nest.groups[at], estimate.cycles[..].try_into().ok()?);
    let streams = streams(nest, &group.loops, group.statements.iter());
    let stored = |store: &Statement| match store.action {
        Action::Store(_, value) => nest.statement(value),
        _ => None,
    };
    let carried = estimate.carried.iter().filter_map(|store| stored(store)).collect_vec();
    // A reduction may be regrouped, but not a recurrence whose every step is used.
    let users =
        |one: &Statement| group.statements.iter().filter(|it| it.uses(&nest.symbols).contains(&one.value)).count();
    let recurrence = carried.iter().find(|one| users(one) > 1 && scalar >= MATTERS * cached);
    let chain = recurrence.or(carried.first()).map(|one| Bottleneck::Chain(one.source));
    let only_moves = group.statements.iter().any(|one| matches!(one.action, Action::Compute(_, Effect::Touches(_))));
    let is_short = estimate.trips < SHORT_TRIPS;
    let in_core = if recurrence.is_some() || chain.is_some() && cached > MATTERS * prompt {
        chain
    } else if scalar < MATTERS * cached && !only_moves {
        let short = is_short.then_some(Bottleneck::ShortLoop);
        short.or(against_vectors(nest, group, &streams)).or(chain).or(Some(Bottleneck::Scalar))
    } else {
        None
    };
    let held = match (in_core, worst_access_in(nest, at)) {
        // The rows of a small window stay in the cache.
        (_, Some((access, _))) if in_core.is_none() || !is_short => return Some(Bottleneck::Stride(access.source)),
        (Some(held), _) => held,
        _ if revisits_all(group, &streams) => return Some(Bottleneck::Reuse),
        _ if real > MEMORY_BOUND * cached => return Some(Bottleneck::Bandwidth),
        _ if cached > MATTERS * wide => Bottleneck::NarrowVectors,
        _ => return Some(Bottleneck::VectorUnits),
    };
    Some(widened.map_or(held, Bottleneck::Widened))
}

/// The statement that keeps the innermost loop scalar, if one plainly does.
fn against_vectors(nest: &Nest, group: &Group, streams: &[Stream]) -> Option<Bottleneck> {
    let inner = *group.loops.last()?;
    let is_gathered = |stream: &&Stream| {
        let mut tables = nest.symbols.loads(&stream.access.address.offset).into_iter();
        *stream.stride(inner) == Stride::Unknown || tables.any(|table| nest.symbols.var_loops(table).contains(inner))
    };
    let is_sparse = |stream: &&Stream| !matches!(stream.stride(inner), Stride::Constant(step) if *step <= DENSE * i128::from(stream.access.bytes));
    let is_own = |value| group.statements.iter().any(|other| other.value == value);
    let is_conditional = |one: &&Statement| {
        one.is_store() && !one.accesses().is_empty() && one.predicate.flags.iter().any(|flag| is_own(flag.0))
    };
    let is_call = |one: &&Statement| matches!(one.action, Action::Compute(_, Effect::Errno(_)));
    let exit = nest.assumptions.iter().find(|assumption| {
        assumption.steers
            && nest.symbols.has_data(&assumption.condition)
            && nest.symbols.loops(&assumption.condition).contains(inner)
    });
    (group.statements.iter().find(is_call).map(|call| Bottleneck::Call(call.source)))
        .or(streams.iter().find(is_gathered).map(|stream| Bottleneck::Gather(stream.access.source)))
        .or(exit.map(|exit| Bottleneck::Exit(exit.source)))
        .or(group.statements.iter().find(is_conditional).map(|store| Bottleneck::Condition(store.source)))
        .or(streams.iter().find(is_sparse).map(|stream| Bottleneck::Gaps(stream.access.source)))
}

/// Whether every operand has fewer dimensions than there are loops, as in a product, so that most loads could be saved.
fn revisits_all(group: &Group, streams: &[Stream]) -> bool {
    let is_revisited = |stream: &Stream| {
        let strides = stream.strides.iter().map(|(_, stride)| stride);
        strides.clone().any(Stride::is_zero) || strides.array_combinations().any(|[a, b]| a == b)
    };
    group.loops.len() > 1 && !streams.is_empty() && streams.iter().all(is_revisited)
}
