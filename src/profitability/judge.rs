//! Compares a schedule with the nest as it was, and finds the sizes from which it gains.

use super::candidates::GAIN;
use super::compute::Setting;
use super::cost::Model;
use super::margins::Margins;
use super::recipes::{Core, Recipe};
use super::search::{Candidate, Goal, Search};
use super::sizes::Scenario;
use super::streams::Stream;
use super::stride::Stride;
use super::thresholds::{Least, Space, Thresholds};
use crate::model::{Check, LoopId, LoopSet, Poly, Reason, Schedule, unique};
use itertools::Itertools;
use rustc_hash::FxHashMap as HashMap;
use smallvec::SmallVec;
use std::cell::RefCell;

/// Cycles for a guard with its call, for memory from the pool, and for the test of one row behind a pointer.
const GUARD: f64 = 30.0;
const POOL: f64 = 300.0;
const ROW: f64 = 10.0;
/// Each further group has bounds of its own to check, and arrays to compare with those of the others.
const FURTHER_GROUP: f64 = 70.0;
/// The elements of an array that the first cache holds.
const IN_CACHE: f64 = 2500.0;
/// What stands for a group's margin where no gain of its own would do, beside groups that do gain.
const MOST_MARGIN: f64 = 6.0;
const FEW_TAPS: f64 = 5.0;
const CONFLICTING_PITCH: i128 = 1024;

/// Compares schedules for one group with the one before.
pub struct Judge<'s> {
    search: &'s Search<'s>,
    goal: Goal,
    kernel: usize,
    space: Space<'s>,
    base: Model,
    margins: Margins<'s>,
    /// The other innermost groups that are as deep. They count only if something changes for them.
    others: Vec<usize>,
    /// The loop of each walk through rows behind pointers.
    rows: Vec<LoopId>,
    /// The groups that have changed already, and the nest as it was before that.
    earlier: Vec<(usize, Recipe, Margins<'s>)>,
    written: Option<Model>,
    /// The sizes of all groups that change.
    whole: Space<'s>,
}

impl<'s> Judge<'s> {
    /// `base` is what has become of other groups.
    pub fn new(search: &'s Search, goal: Goal, kernel: usize, base: Option<&Candidate>) -> Option<Self> {
        let (nest, (group, streams)) = (search.nest, &search.kernels[kernel]);
        let (groups, loops) = (&nest.groups, &nest.groups[*group].loops);
        let written =
            Self::model_of(search, Goal { wider: None, ..goal }, &Schedule::as_written(nest).buffer(nest).ok()?, true);
        let done = base.map_or(&[][..], |base| &base.recipes);
        let (base, written) = match base {
            Some(base) => (Self::model(search, Goal { wider: None, ..goal }, &base.schedule), Some(written)),
            None => (written, None),
        };
        let margins_of = |kernel: usize| {
            let (group, streams) = &search.kernels[kernel];
            Margins::new(search, &groups[*group], streams, goal)
        };
        let is_other = |&other: &usize| {
            other != *group && nest.is_leaf(&groups[other]) && groups[other].loops.len() >= loops.len()
        };
        let rows = streams.iter().flat_map(|stream| &stream.strides).filter(|(_, stride)| *stride == Stride::Row);
        Some(Self {
            search,
            goal,
            kernel,
            space: Self::space(search, &[kernel]),
            base,
            margins: margins_of(kernel),
            others: (0..groups.len()).filter(is_other).collect(),
            rows: rows.map(|(id, _)| *id).collect(),
            earlier: done.iter().map(|(at, recipe)| (search.kernels[*at].0, recipe.clone(), margins_of(*at))).collect(),
            written,
            whole: Self::space(search, &done.iter().map(|(at, _)| *at).chain([kernel]).collect_vec()),
        })
    }

    fn space(search: &'s Search, kernels: &[usize]) -> Space<'s> {
        let (sizes, kernels) = (&search.sizes, || kernels.iter().map(|&at| &search.kernels[at]));
        let length = |id: &LoopId| sizes.lengths[id.index()];
        let shape = |stream: &Stream| {
            let moving = stream.strides.iter().filter(|(_, stride)| !stride.is_zero()).map(|(id, _)| length(id));
            let (open, fixed): (Vec<_>, Vec<_>) = moving.partition(|length| length.size.is_some());
            (open.len(), fixed.iter().map(|length| length.factor as u64).fold(1, u64::saturating_mul))
        };
        let (rank, fixed) = kernels().flat_map(|(_, streams)| streams).map(shape).max().unwrap_or((0, 1));
        let loops = unique(kernels().flat_map(|(group, _)| search.nest.groups[*group].loops.iter().copied()));
        Space { sizes, open: unique(loops.iter().filter_map(|id| length(id).size)), loops, rank, fixed: fixed as f64 }
    }

    fn model(search: &Search, goal: Goal, schedule: &Schedule) -> Model {
        Self::model_of(search, goal, schedule, false)
    }

    fn model_of(search: &Search, goal: Goal, schedule: &Schedule, is_original: bool) -> Model {
        let Search { nest, target, sizes, .. } = search;
        let setting = Setting {
            nest,
            groups: &nest.groups,
            target,
            vectors: goal.wider.unwrap_or(target.vectors),
            unit: goal.unit,
            is_original,
        };
        Model::new(&setting, sizes, schedule)
    }

    fn with_few(&self, taps: LoopSet, mut scenario: Scenario) -> Scenario {
        for id in taps.iter().filter(|id| self.space.sizes.lengths[id.index()].size.is_some()) {
            scenario.trips[id.index()] = scenario.trips[id.index()].min(FEW_TAPS);
        }
        scenario
    }

    fn gain(&self, recipe: &Recipe, model: &Model, scenario: &Scenario) -> f64 {
        self.best_of_taps(recipe, scenario, |scenario| {
            let (before, after) = self.cycles(recipe, model, scenario, &|_| true);
            before / after
        })
    }

    fn best_of_taps(&self, recipe: &Recipe, scenario: &Scenario, gain: impl Fn(&Scenario) -> f64) -> f64 {
        let few = self.with_few(recipe.taps, scenario.clone());
        gain(scenario).max(if few.trips == scenario.trips { 0.0 } else { gain(&few) })
    }

    /// The gain of all groups that change, each held against its own margin. A small one may lose where the rest gains.
    fn surplus(&self, recipe: &Recipe, model: &Model, scenario: &Scenario) -> f64 {
        let is_new = |group: usize| self.earlier.iter().all(|(other, ..)| *other != group);
        let limit = if self.earlier.is_empty() { f64::INFINITY } else { MOST_MARGIN };
        let margin = self.margins.of(recipe, scenario).min(limit);
        if margin.is_infinite() {
            return 0.0;
        }
        let earlier =
            self.earlier.iter().cartesian_product(&self.written).map(|((group, recipe, margins), written)| {
                let [before, after] = [written, model].map(|model| model.cycles(scenario, |one| one == *group));
                (before, after * margins.of(recipe, scenario).min(limit))
            });
        let earlier = earlier.fold((0.0, 0.0), |sum, one| (sum.0 + one.0, sum.1 + one.1));
        self.best_of_taps(recipe, scenario, |scenario| {
            let (before, after) = self.cycles(recipe, model, scenario, &is_new);
            (earlier.0 + before) / (earlier.1 + margin * after)
        })
    }

    /// The cycles before and after, of those groups that `counts` lets through.
    fn cycles(
        &self,
        recipe: &Recipe,
        model: &Model,
        scenario: &Scenario,
        counts: &dyn Fn(usize) -> bool,
    ) -> (f64, f64) {
        let guard = GUARD
            + FURTHER_GROUP * self.earlier.len() as f64
            + self.rows.iter().map(|id| ROW * scenario.trips[id.index()]).sum::<f64>()
            + if matches!(recipe.core, Core::Product(_)) { POOL } else { 0.0 };
        let both = |picks: &dyn Fn(usize) -> bool| {
            [&self.base, model].map(|model| model.cycles(scenario, |one| picks(one) && counts(one))).into()
        };
        let changed = self
            .others
            .iter()
            .map(|&other| both(&|one| one == other))
            .filter(|(old, new): &(f64, f64)| (old - new).abs() > 0.03 * old);
        let own = both(&|one| !self.others.contains(&one));
        let (before, after) = changed.fold(own, |sum, one| (sum.0 + one.0, sum.1 + one.1));
        (before, after + guard)
    }

    /// The gain over a few likely sizes, at which the loops over a `window` are short.
    pub fn score(&self, recipe: &Recipe, schedule: &Schedule, window: LoopSet) -> f64 {
        let (model, space) = (Self::model(self.search, self.goal, schedule), &self.space);
        let short = self.goal.short.and_then(|id| space.sizes.lengths[id.index()].size).map(|size| (size, 3.0));
        let gains = [space.side(2e4), space.side(5e5), space.large()]
            .map(|side| self.gain(recipe, &model, &self.with_few(window, space.scenario(side, short))));
        // A loss at small sizes is only the guard's to keep out.
        (gains[0].max(1.0) * gains[1].max(1.0) * gains[2]).powf(1.0 / 3.0).max(if gains[2] > 1.6 {
            GAIN * (gains[2] / 1.6).powf(0.1)
        } else {
            0.0
        })
    }

    /// How many times as fast a schedule would be in a copy for AVX2, on arrays that fit the second cache.
    pub fn gain_of_avx2(&self, schedule: &Schedule) -> f64 {
        let Some(&avx2) = self.search.target.wider.iter().find(|wider| wider.bytes == 32) else { return 1.0 };
        let scenario = self.space.scenario(self.space.side(2e4), None);
        let [own, wide] = [None, Some(avx2)]
            .map(|wider| Self::model(self.search, Goal { wider, ..self.goal }, schedule).cycles(&scenario, |_| true));
        own / wide
    }

    /// The likely gain, and the tests that the sizes are those at which there is one, and what they ask: of any shape,
    /// and of one without a very long side.
    pub fn worth(&self, recipe: &Recipe, schedule: &Schedule) -> Option<(f64, Vec<Check>, [Least; 2])> {
        let (nest, space, model) = (self.search.nest, &self.whole, Self::model(self.search, self.goal, schedule));
        let known = RefCell::new(HashMap::default());
        let gain = |scenario: &Scenario| {
            let key: (SmallVec<[u64; 6]>, _) =
                (scenario.trips.iter().map(|trips| trips.to_bits()).collect(), scenario.has_conflicts);
            *known.borrow_mut().entry(key).or_insert_with(|| self.surplus(recipe, &model, scenario))
        };
        let own = |side: f64| self.space.scenario(side, None);
        let likely = self.gain(recipe, &model, &own(self.space.side(1e6)));
        if self.search.options.force {
            return Some((likely, Vec::new(), Default::default()));
        }
        let (symbols, (group, streams)) = (&nest.symbols, &self.search.kernels[self.kernel]);
        let large = own(self.space.large());
        (self.gain(recipe, &model, &large) >= self.margins.of(recipe, &large)).then_some(())?;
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
        let smaller = (general.volume() > IN_CACHE / 4.0).then(|| compact().or_else(conflicting)).flatten();
        let others = space.thin(&general, &gain).into_iter().chain(space.square(&general, &gain)).map(|it| (it, None));
        let ways = [(general.clone(), None)].into_iter().chain(smaller).chain(others).collect_vec();

        // What all ways ask is tested first, and then that one of them has the rest.
        let either = ways.iter().fold(general.clone(), |either, (way, _)| either.or(way));
        let common = space.forms(&either);
        let rest = |(way, condition): (Thresholds, Option<Poly>)| {
            let beyond = space.forms(&way).into_iter().filter(|form| !common.contains(form));
            beyond.chain(condition).reduce(|a, b| symbols.min(a, b))
        };
        let rests: Option<Vec<_>> = ways.into_iter().map(rest).collect();
        let one_of = rests.and_then(|rests| rests.into_iter().reduce(|a, b| symbols.max(a, b)));
        let check = |form| Check::at_least(form, 0, Reason::Size);
        Some((
            likely,
            common.iter().cloned().chain(one_of).map(check).collect(),
            [&either, &general].map(|way| space.least(way)),
        ))
    }
}
