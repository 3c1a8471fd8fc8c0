//! Checks a schedule: no two statements that touch the same thing may change places.

use super::{Oracle, Pattern, Site};
use crate::model::{Action, Dim, Effect, Group, LoopId, Refusal, Scalar, Schedule, Statement, unique};
use std::cmp::Ordering::{Equal, Greater, Less};

pub fn check_order(
    runs: &[Group],
    scalars: &[Scalar],
    schedule: &Schedule,
    oracle: &mut Oracle,
) -> Result<(), Refusal> {
    for (a, b) in (0..runs.len()).flat_map(|a| (0..runs.len()).map(move |b| (a, b))) {
        let common: Vec<_> = runs[a].loops.iter().copied().filter(|id| runs[b].loops.contains(id)).collect();
        let patterns = reversals(&common, schedule.shared(runs, a, b), a.cmp(&b));
        for (first, second) in
            touching(&runs[a]).flat_map(|first| touching(&runs[b]).map(move |second| (first, second)))
        {
            let (before, after) = (first.source, second.source);
            if scalars_conflict(first, second, [&runs[a], &runs[b]], scalars, &patterns) {
                return Err(Refusal::Carried(before));
            }
            if errno_conflicts(first, second) && !patterns.is_empty() {
                return Err(Refusal::Errno(before));
            }
            for (x, y) in sites(first).flat_map(|x| sites(second).map(move |y| (x, y))) {
                let commute =
                    x.access.update.is_some() && (x.access.update, x.access.bytes) == (y.access.update, y.access.bytes);
                if !commute && !patterns.iter().all(|pattern| oracle.rule_out(x, y, pattern)) {
                    return Err(if a == b {
                        Refusal::Dependence { first: before, second: after }
                    } else {
                        Refusal::Inseparable { first: before, second: after }
                    });
                }
            }
        }
    }
    Ok(())
}

fn touching(run: &Group) -> impl Iterator<Item = &Statement> {
    run.statements.iter().filter(|statement| statement.place().is_some() || statement.is_visible())
}

pub fn sites(statement: &Statement) -> impl Iterator<Item = Site<'_>> {
    statement.accesses().iter().map(|access| Site { access, tests: &statement.predicate.tests })
}

/// The ways in which an iteration of one run comes before one of another as written, but after it in the new order.
///
/// `common` and `shared` are the loops around both, before and after. `text` compares the runs' places. Within one
/// iteration of one run, nothing moves.
fn reversals(common: &[LoopId], shared: &[Dim], text: std::cmp::Ordering) -> Vec<Pattern> {
    let same = |loops: &[LoopId]| loops.iter().map(|&id| (id, Equal)).collect::<Pattern>();
    // Being in the same strip says nothing about the counters.
    let level = |dims: &[Dim]| {
        dims.iter()
            .filter_map(|dim| if let Dim::Counter(id) = dim { Some((*id, Equal)) } else { None })
            .collect::<Pattern>()
    };
    let earlier = (0..common.len()).map(|depth| [same(&common[..depth]), vec![(common[depth], Less)]].concat());
    let later = (0..shared.len()).map(|depth| {
        let (Dim::Counter(id) | Dim::Strip(id)) = shared[depth];
        [level(&shared[..depth]), vec![(id, Greater)]].concat()
    });
    let later: Vec<_> = later.chain((text == Greater).then(|| level(shared))).collect();
    let both = earlier.chain((text == Less).then(|| same(common))).flat_map(|earlier| {
        later.iter().filter_map(move |later| {
            let mut pattern = [&earlier[..], later].concat();
            pattern.sort();
            pattern.dedup();
            pattern.windows(2).all(|pair| pair[0].0 != pair[1].0).then_some(pattern)
        })
    });
    unique(both)
}

fn scalars_conflict(
    first: &Statement,
    second: &Statement,
    runs: [&Group; 2],
    scalars: &[Scalar],
    patterns: &[Pattern],
) -> bool {
    let Some(scalar) =
        first.scalar().filter(|&scalar| second.scalar() == Some(scalar)).map(|scalar| &scalars[scalar.0])
    else {
        return false;
    };
    let order_free = runs.iter().all(|run| run.loops.iter().any(|&id| scalar.order_free_in.contains(id)));
    let same_cell =
        |pattern: &Pattern| pattern.iter().all(|&(id, ordering)| ordering == Equal || !scalar.private_to.contains(id));
    (first.is_store() || second.is_store()) && !order_free && patterns.iter().any(same_cell)
}

fn errno_conflicts(first: &Statement, second: &Statement) -> bool {
    match (&first.action, &second.action) {
        (Action::Compute(_, Effect::Errno(a)), Action::Compute(_, Effect::Errno(b))) => a.is_none() || a != b,
        _ => false,
    }
}
