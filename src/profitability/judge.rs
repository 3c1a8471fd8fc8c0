//! Compares a schedule with the nest as it was, and finds the sizes from which it gains.

use super::compute::Setting;
use super::cost::Model;
use super::recipes::{Core, Recipe};
use super::sizes::Scenario;
use super::streams::Stream;
use super::stride::Stride;
use super::thresholds::{Least, Space, Thresholds};
use crate::model::{Check, LoopId, Poly, Reason, Schedule, unique};
use itertools::Itertools;

use super::candidates::GAIN;
use super::search::{Goal, Search};

/// Cycles for a guard, for memory from the heap, and for the test of one row behind a pointer.
const GUARD: f64 = 30.0;
const HEAP: f64 = 300.0;
const ROW: f64 = 10.0;
/// The elements of an array that the first cache holds.
const IN_CACHE: f64 = 2500.0;
const CONFLICTING_PITCH: i128 = 1024;

/// Compares schedules for one group with the one before.
pub struct Judge<'s> {
    search: &'s Search<'s>,
    goal: Goal,
    kernel: usize,
    space: Space<'s>,
    base: Model<'s>,
}

impl<'s> Judge<'s> {
    pub fn new(search: &'s Search, goal: Goal, kernel: usize, base: Option<Schedule>) -> Option<Self> {
        let ((group, streams), sizes) = (&search.kernels[kernel], &search.sizes);
        let loops = &search.nest.groups[*group].loops;
        let length = |id: &LoopId| sizes.lengths[id.index()];
        let shape = |stream: &Stream| {
            let (open, fixed): (Vec<_>, Vec<_>) = loops
                .iter()
                .filter(|&&id| !stream.stride(id).is_zero())
                .map(length)
                .partition(|length| length.size.is_some());
            (open.len(), fixed.iter().map(|length| length.factor as u64).product::<u64>())
        };
        let (rank, fixed) = streams.iter().map(shape).max().unwrap_or((0, 1));
        let space = Space {
            sizes,
            loops,
            open: unique(loops.iter().filter_map(|id| length(id).size)),
            rank,
            fixed: fixed as f64,
        };
        let base = Self::model(search, Goal { wider: None, ..goal }, &base?);
        Some(Self { search, goal, kernel, space, base })
    }

    fn model(search: &'s Search, goal: Goal, schedule: &Schedule) -> Model<'s> {
        let Search { nest, target, sizes, .. } = search;
        let setting = Setting {
            nest,
            groups: &nest.groups,
            target,
            vectors: goal.wider.unwrap_or(target.vectors),
            unit: goal.unit,
        };
        Model::new(&setting, target, sizes, schedule)
    }

    fn gain(&self, recipe: &Recipe, model: &Model, scenario: &Scenario) -> f64 {
        let (group, streams) = &self.search.kernels[self.kernel];
        let rows = streams.iter().flat_map(|stream| &stream.strides).filter(|(_, stride)| *stride == Stride::Row);
        let guard = GUARD
            + rows.map(|(id, _)| ROW * scenario.trips[id.index()]).sum::<f64>()
            + if matches!(recipe.core, Core::Product(_)) { HEAP } else { 0.0 };
        // The other innermost groups count only if something changes for them.
        let is_other = |other: usize| {
            other != *group
                && self.search.nest.is_leaf(&self.search.nest.groups[other])
                && self.search.nest.groups[other].loops.len() >= self.search.nest.groups[*group].loops.len()
        };
        let both =
            |counts: &dyn Fn(usize) -> bool| (self.base.cycles(scenario, counts), model.cycles(scenario, counts));
        let others = (0..self.search.nest.groups.len()).filter(|&other| is_other(other));
        let changed = others.map(|other| both(&|one| one == other)).filter(|(old, new)| (old - new).abs() > 0.03 * old);
        let (before, after) = changed.fold(both(&|one| !is_other(one)), |sum, one| (sum.0 + one.0, sum.1 + one.1));
        before / (after + guard)
    }

    /// The gain over a few likely sizes.
    pub fn score(&self, recipe: &Recipe, schedule: &Schedule) -> f64 {
        let (model, space) = (Self::model(self.search, self.goal, schedule), &self.space);
        let short = self.goal.short.and_then(|id| space.sizes.lengths[id.index()].size).map(|size| (size, 3.0));
        let gains = [space.side(2e4), space.side(5e5), space.large()]
            .map(|side| self.gain(recipe, &model, &space.scenario(side, short)));
        // A loss at small sizes is only the guard's to keep out.
        (gains[0].max(1.0) * gains[1].max(1.0) * gains[2]).powf(1.0 / 3.0).max(if gains[2] > 1.6 {
            GAIN * (gains[2] / 1.6).powf(0.1)
        } else {
            0.0
        })
    }

    /// The likely gain, and the tests that the sizes are those at which there is one.
    pub fn worth(&self, recipe: &Recipe, schedule: &Schedule) -> Option<(f64, Vec<Check>, Least)> {
        let (nest, space, model) = (self.search.nest, &self.space, Self::model(self.search, self.goal, schedule));
        let gain = |scenario: &Scenario| self.gain(recipe, &model, scenario);
        let likely = gain(&space.scenario(space.side(1e6), None));
        if self.search.options.force {
            return Some((likely, Vec::new(), Vec::new()));
        }
        let (symbols, (group, streams)) = (&nest.symbols, &self.search.kernels[self.kernel]);
        let general = space.thresholds(space.large(), &gain)?;
        // Smaller nests may gain too: if no side is very short, or if a pitch is a multiple of a high power of two.
        let inner = *nest.groups[*group].loops.last()?;
        let pitches = streams.iter().filter_map(|stream| match stream.stride(inner) {
            Stride::RunTime(bytes) if symbols.loops(bytes).is_empty() => Some(bytes),
            _ => None,
        });
        let is_round = pitches
            .map(|pitch| symbols.div(pitch, &CONFLICTING_PITCH.into()) * CONFLICTING_PITCH - pitch)
            .reduce(|a, b| symbols.max(a, b));
        let is_smaller = |other: &Thresholds| 4.0 * other.volume() < general.volume();
        let compact =
            || space.thresholds(space.side(IN_CACHE), &gain).filter(is_smaller).map(|compact| (compact, None));
        let conflicting = || {
            let conflicting = space
                .thresholds(space.large(), &|scenario| gain(&Scenario { has_conflicts: true, ..scenario.clone() }));
            conflicting.filter(is_smaller).zip(is_round.clone().map(Some))
        };
        let check = |form| Check::at_least(form, 0, Reason::Size);
        let Some((smaller, condition)) =
            (general.volume() > IN_CACHE / 4.0).then(|| compact().or_else(conflicting)).flatten()
        else {
            return Some((likely, space.forms(&general).into_iter().map(check).collect(), space.least(&general)));
        };
        let (either, all) = (general.or(&smaller), |forms: Vec<Poly>| {
            forms.into_iter().reduce(|a, b| symbols.min(a, b)).unwrap_or_default()
        });
        let common = space.forms(&either);
        let beyond =
            |thresholds| space.forms(thresholds).into_iter().filter(|form| !common.contains(form)).collect_vec();
        let one_of = symbols.max(all(beyond(&general)), all([beyond(&smaller), Vec::from_iter(condition)].concat()));
        Some((likely, common.iter().cloned().chain([one_of]).map(check).collect(), space.least(&either)))
    }
}
