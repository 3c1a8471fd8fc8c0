//! The ways to get more of a single loop into vector lanes, and the lengths from which they pay.

use super::comparison::{Comparison, GAIN, Goal, Subject};
use super::offers::Candidate;
use super::search::LONG_BODY;
use super::{Target, stages, tabulating};
use crate::model::{LoopId, Nest, Schedule, Statement};
use crate::options::Options;
use crate::schedule::buffer_bytes;
use itertools::Itertools;

/// Best first. AVX-512 is left to nests, since some processors lower their clock for a while after any use of it.
pub fn candidates(subject: Subject) -> Vec<Candidate> {
    let Subject { nest, target, options, sizes } = subject;
    // Work that several stores share is done in any case.
    let has_one_store = nest
        .statements()
        .filter(|it| it.is_store() && !it.predicate.flags.is_empty())
        .exactly_one()
        .is_ok_and(Statement::is_visible);
    let goal =
        Goal { wider: target.avx2(), skips_idle_lanes: has_one_store && target.avx2().is_some(), ..Goal::default() };
    let groups = nest.groups.iter().positions(|group| nest.is_leaf(group)).collect_vec();
    let (Some(comparison), Some(written)) = (Comparison::new(subject, goal, &groups, None), subject.written()) else {
        return Vec::new();
    };
    let is_scalar = !comparison.is_vectorized();
    // The guard must be able to turn a short loop away.
    let is_blind = sizes.lengths[nest.loops.len() - 1].size.is_some_and(|size| sizes.forms[size].is_none());
    let paying = |comparison: &Comparison, goal: Goal, (name, schedule): (&str, Schedule)| {
        (options.ignores_sizes() || !is_blind && comparison.score(&schedule).best >= GAIN).then_some(())?;
        let worth = comparison.worth(&schedule)?;
        Some(Candidate::of(name, schedule, goal, worth))
    };
    let candidate =
        |way: (&str, Schedule)| subject.model(goal, &way.1).is_vectorized().then(|| paying(&comparison, goal, way))?;
    // A recurrence gets no vectors, but its state can leave memory once the guard has ruled out overlap.
    let held = Some(written.clone().hold(nest)).filter(|held| is_scalar && held.holds_stores(nest)).and_then(|held| {
        let (goal, way) = (Goal::default(), ("held", held));
        (!subject.model(goal, &way.1).is_vectorized()).then_some(())?;
        let mut candidate = paying(&Comparison::new(subject, goal, &groups, None)?, goal, way)?;
        candidate.stays_scalar = true;
        Some(candidate)
    });
    let hoisted = hoisted(nest, target, &groups).and_then(|schedule| {
        let goal = if subject.model(goal, &schedule).is_vectorized() { goal } else { Goal::default() };
        paying(&Comparison::new(subject, goal, &groups, None)?, goal, ("hoisted", schedule))
    });
    let needs_stages = is_scalar || goal.wider.is_some() && !subject.model(goal, &written).is_vectorized();
    let ways = [
        (goal.wider.is_some() || is_scalar).then(|| ("written", written.hold(nest))),
        needs_stages.then(|| in_stages(nest, target, options)).flatten().map(|staged| ("stages", staged)),
    ];
    ways.into_iter()
        .flatten()
        .filter_map(candidate)
        .chain(held)
        .chain(hoisted)
        .sorted_by(|a, b| b.worth.gain.total_cmp(&a.worth.gain))
        .collect()
}

/// The loop behind the calls that give the same in each iteration.
fn hoisted(nest: &Nest, target: &Target, groups: &[usize]) -> Option<Schedule> {
    let &[group] = groups else { return None };
    let loops = &nest.groups[group].loops;
    let (inner, var) = (*loops.last()?, LoopId::variable(loops.len() - 1));
    let values = tabulating::kept(nest, target, group, inner, inner);
    let schedule = tabulating::ahead(nest, Schedule::as_written(nest), &|leaf| leaf.group == group, &values, var, None);
    Some(schedule?.buffer(nest).ok()?.hold(nest))
}

/// The loop in the longest strips whose buffers fit the stack, with a loop for each stage.
fn in_stages(nest: &Nest, target: &Target, options: &Options) -> Option<Schedule> {
    let written = Schedule::as_written(nest);
    let leaves = written.leaves();
    let placed = leaves.iter().filter(|placed| nest.is_leaf(&nest.groups[placed.leaf.group])).exactly_one().ok()?;
    let (leaf, band) = (placed.leaf, placed.bands().next_back()?);
    let model = nest.at(band.source);
    let is_short = (&model.last - &model.first).as_constant().is_some_and(|last| last + 1 < stages::STRIPS[2]);
    (leaf.statements.len() <= 2 * LONG_BODY && !is_short).then_some(())?;
    let (stage_of, [strip]) = (stages::stages(nest, target, leaf, band.source)?, written.fresh()?);
    let stripped = |length: i128| {
        let in_strips = |band| stages::in_strips(nest, band, (strip, length), &stage_of);
        let staged = written.clone().apply(&|other| other == leaf, band.var, in_strips);
        Some(staged?.buffer(nest).ok()?.hold(nest))
    };
    let lengths = options.strip.map_or(stages::STRIPS.to_vec(), |length| vec![length]);
    lengths.into_iter().map_while(stripped).find(|staged| buffer_bytes(nest, staged).0 <= options.stack.into())
}
