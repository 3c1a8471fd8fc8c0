//! Compares a schedule with the nest as it was, and finds the sizes from which it gains.

use super::candidates::GAIN;
use super::compute::Setting;
use super::cost::Model;
use super::margins::Margins;
use super::recipes::{Core, Recipe};
use super::search::{Goal, Search};
use super::sizes::Scenario;
use super::streams::Stream;
use super::stride::Stride;
use super::thresholds::{Least, Space, Thresholds};
use crate::model::{Check, LoopId, LoopSet, Poly, Reason, Schedule, unique};
use itertools::Itertools;
use rustc_hash::FxHashMap as HashMap;
use smallvec::SmallVec;
use std::cell::RefCell;

/// Cycles for a guard, for memory from the pool, and for the test of one row behind a pointer.
const GUARD: f64 = 30.0;
const POOL: f64 = 300.0;
const ROW: f64 = 10.0;
/// The elements of an array that the first cache holds.
const IN_CACHE: f64 = 2500.0;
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
            (open.len(), fixed.iter().map(|length| length.factor as u64).fold(1, u64::saturating_mul))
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
        let groups = &search.nest.groups;
        let is_other = |&other: &usize| {
            other != *group && search.nest.is_leaf(&groups[other]) && groups[other].loops.len() >= loops.len()
        };
        let rows = streams.iter().flat_map(|stream| &stream.strides).filter(|(_, stride)| *stride == Stride::Row);
        let (others, rows) = ((0..groups.len()).filter(is_other).collect(), rows.map(|(id, _)| *id).collect());
        let margins = Margins::new(search, &groups[*group], streams, goal);
        Some(Self { search, goal, kernel, space, base, margins, others, rows })
    }

    fn model(search: &Search, goal: Goal, schedule: &Schedule) -> Model {
        let Search { nest, target, sizes, .. } = search;
        let setting = Setting {
            nest,
            groups: &nest.groups,
            target,
            vectors: goal.wider.unwrap_or(target.vectors),
            unit: goal.unit,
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
        let few = self.with_few(recipe.taps, scenario.clone());
        let with_few_taps = if few.trips == scenario.trips { 0.0 } else { self.gain_in(recipe, model, &few) };
        self.gain_in(recipe, model, scenario).max(with_few_taps)
    }

    fn gain_in(&self, recipe: &Recipe, model: &Model, scenario: &Scenario) -> f64 {
        let guard = GUARD
            + self.rows.iter().map(|id| ROW * scenario.trips[id.index()]).sum::<f64>()
            + if matches!(recipe.core, Core::Product(_)) { POOL } else { 0.0 };
        let both =
            |counts: &dyn Fn(usize) -> bool| (self.base.cycles(scenario, counts), model.cycles(scenario, counts));
        let changed = self
            .others
            .iter()
            .map(|&other| both(&|one| one == other))
            .filter(|(old, new)| (old - new).abs() > 0.03 * old);
        let own = both(&|one| !self.others.contains(&one));
        let (before, after) = changed.fold(own, |sum, one| (sum.0 + one.0, sum.1 + one.1));
        before / (after + guard)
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

    /// The likely gain, and the tests that the sizes are those at which there is one.
    pub fn worth(&self, recipe: &Recipe, schedule: &Schedule) -> Option<(f64, Vec<Check>, Least)> {
        let (nest, space, model) = (self.search.nest, &self.space, Self::model(self.search, self.goal, schedule));
        let known = RefCell::new(HashMap::default());
        let gain = |scenario: &Scenario| {
            let key: (SmallVec<[u64; 6]>, _) =
                (scenario.trips.iter().map(|trips| trips.to_bits()).collect(), scenario.has_conflicts);
            *known.borrow_mut().entry(key).or_insert_with(|| match self.margins.of(recipe, scenario) {
                f64::INFINITY => 0.0,
                margin => self.gain(recipe, &model, scenario) / margin,
            })
        };
        let likely = self.gain(recipe, &model, &space.scenario(space.side(1e6), None));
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
        let smaller = (general.volume() > IN_CACHE / 4.0).then(|| compact().or_else(conflicting)).flatten();
        let thin = space.thin(&general, &gain).into_iter().map(|thin| (thin, None));
        let ways = [(general.clone(), None)].into_iter().chain(smaller).chain(thin).collect_vec();

        // What all ways ask is tested first, and then that one of them has the rest.
        let either = ways.iter().fold(general, |either, (way, _)| either.or(way));
        let common = space.forms(&either);
        let rest = |(way, condition): (Thresholds, Option<Poly>)| {
            let beyond = space.forms(&way).into_iter().filter(|form| !common.contains(form));
            beyond.chain(condition).reduce(|a, b| symbols.min(a, b))
        };
        let rests: Option<Vec<_>> = ways.into_iter().map(rest).collect();
        let one_of = rests.and_then(|rests| rests.into_iter().reduce(|a, b| symbols.max(a, b)));
        let check = |form| Check::at_least(form, 0, Reason::Size);
        Some((likely, common.iter().cloned().chain(one_of).map(check).collect(), space.least(&either)))
    }
}
