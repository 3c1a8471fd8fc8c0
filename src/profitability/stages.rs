//! Sorts the statements of an innermost loop into stages, so that what no vector can do holds up nothing else.
//!
//! Scalar stages take the recurrences, the gathers, the scatters and the calls. Vector stages take the rest, and the two alternate.
//! Effects come in a later stage than all exits.

use super::Target;
use super::steps::feeds;
use crate::model::{Access, Action, Band, Effect, Leaf, LoopId, Nest, Statement, Tree, ValueId};
use itertools::{Itertools, iproduct};
use rustc_hash::FxHashMap as HashMap;

/// Scalar and vector, three times.
const MOST_STAGES: usize = 6;
/// With fewer statements, a vector stage does not make up for its buffers.
const LEAST_VECTOR_WORK: usize = 3;

/// The lengths of strips, of which the first whose buffers fit the stack is best.
pub const STRIPS: [i128; 3] = [128, 64, 32];

/// The stage of each statement.
pub type Stages = HashMap<ValueId, usize>;

/// Cuts an innermost loop into strips, by a new variable and a length, with a loop for each stage.
pub fn in_strips(nest: &Nest, band: Band, (var, length): (LoopId, i128), stages: &Stages) -> Option<Vec<Tree>> {
    let mut strips = band.strip(var, length);
    let Some(Tree::Loop(within)) = strips.body.pop() else { return None };
    strips.body = within.in_stages(nest, &|value| stages.get(&value).copied(), &is_scalar)?;
    Some(strips.into())
}

fn is_scalar(stage: usize) -> bool {
    stage.is_multiple_of(2)
}

/// Whether each access of a statement moves through memory in small, even steps.
fn is_dense(nest: &Nest, statement: &Statement, id: LoopId) -> bool {
    statement.accesses().iter().all(|it| step(nest, it, id).is_some_and(|step| step.abs() <= 4 * i128::from(it.bytes)))
}

/// The bytes by which an access moves in each iteration, if that is a constant.
fn step(nest: &Nest, access: &Access, id: LoopId) -> Option<i128> {
    let (step, rest) = access.address.sum().linear_in(nest.symbols.counter(id))?;
    step.as_constant().filter(|_| !nest.symbols.loops(&rest).contains(id))
}

/// The stage of each statement, but for addresses and plain loads, which any stage makes for itself. Fails unless there
/// are exits, or stages of both kinds.
pub fn stages(nest: &Nest, target: &Target, leaf: &Leaf, id: LoopId) -> Option<Stages> {
    let all = leaf.statements(&nest.groups).map(|(_, statement)| statement).collect_vec();
    let (stores, loads): (Vec<&Statement>, Vec<_>) =
        all.iter().filter(|one| one.place().is_some()).partition(|one| one.is_store());
    let cycles = iproduct!(stores.iter().copied(), loads).filter(|(store, load)| feeds(nest, store, load, id));
    let cycles = cycles.collect_vec();
    let is_recurrent = |one: &Statement| {
        cycles.iter().any(|(store, load)| {
            store.scalar().is_none_or(|scalar| !nest.scalars[scalar.0].order_free_in.contains(id))
                && leaf.slice(nest, [store.value]).contains(&one.value)
                && leaf.slice(nest, [one.value]).contains(&load.value)
        })
    };
    // No vector may store to what lies between, such as the alpha of a pixel whose colours change.
    let leaves_gaps = |store: &Access| {
        let step = store
            .address
            .offset
            .linear_in(nest.symbols.counter(id))
            .and_then(|it| it.0.as_constant())
            .map_or(0, i128::abs);
        let others = stores.iter().flat_map(|it| it.accesses()).filter_map(|it| it.address.beyond(&store.address));
        store.write && step > others.filter(|gap| gap.abs() < step).count() as i128 * i128::from(store.bytes)
    };
    let stays_scalar = |one: &Statement| match &one.action {
        _ if one.accesses().iter().any(leaves_gaps) || is_recurrent(one) || !is_dense(nest, one, id) => true,
        Action::Exit(_) => false,
        Action::Compute(_, Effect::Errno(_)) => true,
        Action::Compute(..) => target.operations.get(&one.source).is_none_or(|it| it.vector_interval.is_none()),
        _ => !one.accesses().is_empty() && !one.predicate.flags.is_empty(),
    };
    let is_free = |one: &Statement| {
        let bases = |one: &Statement| one.accesses().iter().map(|access| access.address.base).collect_vec();
        one.is_repeatable()
            && one.uses(&nest.symbols).iter().all(|&value| nest.statement(value).is_none())
            && !stores.iter().any(|store| !one.accesses().is_empty() && bases(store) == bases(one))
    };
    let placed = all.iter().map(|&one| (one, stays_scalar(one))).filter(|&(one, scalar)| scalar || !is_free(one));
    let placed = placed.collect_vec();

    // Each goes as early as its operands allow, and a recurrence stays in one piece.
    let mut stages: HashMap<_, _> = placed.iter().map(|(one, _)| (one.value, 0)).collect();
    let mut is_settled = false;
    while !std::mem::replace(&mut is_settled, true) {
        for &(one, scalar) in &placed {
            let fed_by = cycles.iter().filter(|(_, load)| load.value == one.value).map(|(store, _)| store.value);
            let earlier = one.uses(&nest.symbols).into_iter().chain(fed_by);
            let least = earlier.filter_map(|value| stages.get(&value).copied()).max().unwrap_or(0);
            let exits = all.iter().filter(|exit| exit.is_exit() && one.must_wait_for_exits());
            let least = exits.map(|exit| stages[&exit.value] + 1).fold(least, usize::max);
            let stage = Some(least + usize::from(is_scalar(least) != scalar)).filter(|&it| it < MOST_STAGES)?;
            is_settled &= stages.insert(one.value, stage) == Some(stage);
        }
    }
    if nest.has_exits() {
        return Some(stages);
    }
    // Where only loads with a constant stride are in the way, LLVM fills the lanes from them without a buffer.
    let is_in_the_way = |&(one, scalar): &(&Statement, bool)| {
        let is_even_load = one.is_repeatable() && one.accesses().iter().any(|it| step(nest, it, id).is_some());
        scalar && !is_even_load || target.operations.get(&one.source).is_some_and(|it| it.slow.is_some())
    };
    (target.is_scalar || placed.iter().any(is_in_the_way)).then_some(())?;
    let counts = stages.values().copied().counts();
    let is_slight = |stage: usize| !is_scalar(stage) && counts.get(&stage).is_some_and(|&it| it < LEAST_VECTOR_WORK);
    let is_empty = |stage: usize| !is_scalar(stage) && !counts.contains_key(&stage);
    for stage in stages.values_mut() {
        // A vector stage that is left out lets the scalar ones on both its sides become one.
        while is_slight(*stage) || *stage > 0 && is_scalar(*stage) && (is_slight(*stage - 1) || is_empty(*stage - 1)) {
            *stage -= if is_scalar(*stage) { 2 } else { 1 };
        }
    }
    (stages.values().map(|&stage| is_scalar(stage)).unique().count() == 2).then_some(stages)
}
