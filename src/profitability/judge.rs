//! Compares a schedule with the nest as it was, and finds the sizes from which it gains.

use super::compute::Setting;
use super::cost::Model;
use super::recipes::{Core, Recipe};
use super::sizes::Scenario;
use super::streams::{Stream, worst_stream};
use super::stride::Stride;
use super::thresholds::{Least, Space, Thresholds};
use crate::model::{Check, Flag, Group, LoopId, LoopSet, Nest, Poly, Reason, Schedule, ValueId, unique};
use itertools::Itertools;

use super::candidates::{GAIN, carries};
use super::products::Product;
use super::search::{Goal, Search};
use rustc_hash::FxHashMap as HashMap;

/// Cycles for a guard, for memory from the heap, and for the test of one row behind a pointer.
const GUARD: f64 = 30.0;
const HEAP: f64 = 300.0;
const ROW: f64 = 10.0;
/// The elements of an array that the first cache holds.
const IN_CACHE: f64 = 2500.0;
const CONFLICTING_PITCH: i128 = 1024;

/// The gains asked of a swap of two loops and of anything more, and the iterations below which a swap is no safer.
const SWAP_MARGIN: f64 = 1.0;
const MARGIN: f64 = 1.4;
const SMALL_NEST: f64 = 4096.0;
/// A walk across rows mostly costs more than the model says. With no side below this, a tie goes to the swap.
const ROOMY_SIDE: f64 = 24.0;
const ROOMY_MARGIN: f64 = 0.9;
/// Below these mean trips, much of a triangle is left over beside the strips.
const SMALL_TRIANGLE: f64 = 64.0;
/// More is asked where a loop has fewer than so many iterations.
const SHORT_MARGINS: [(f64, f64); 3] = [(4.0, 2.5), (8.0, 1.8), (16.0, 1.3)];
/// The same where the original may skip most of its work.
const SPARSE_MARGIN: f64 = 3.5;

/// Whether data decides that whole columns are not summed, or that whole rows are not written.
fn skips_lines(nest: &Nest, group: &Group) -> bool {
    let (mut varies, inner) = (HashMap::<ValueId, LoopSet>::default(), group.loops[group.loops.len() - 1]);
    for statement in &group.statements {
        let own = statement.polys().iter().fold(LoopSet::NONE, |set, poly| set | nest.symbols.loops(poly));
        let operands = statement.uses(&nest.symbols).into_iter().filter_map(|value| varies.get(&value).copied());
        let loops = operands.fold(own, |set, loops| set | loops);
        varies.insert(statement.value, loops);
    }
    let is_of_row = |flag: &Flag| varies.get(&flag.0) == Some(&LoopSet::of([inner]));
    let stores = || group.statements.iter().filter(|statement| statement.is_store());
    let is_of_column = |flag: &Flag| !varies.contains_key(&flag.0) && nest.statement(flag.0).is_some();
    stores().any(|store| store.predicate.flags.iter().any(is_of_row))
        || carries(nest, &group.statements, inner) && group.predicate().flags.iter().any(is_of_column)
}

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

    /// The gain that makes up for what the model may have missed. It knows least of short loops and of conditions.
    fn margin(&self, recipe: &Recipe, scenario: &Scenario) -> f64 {
        let Search { nest, sizes, kernels, .. } = self.search;
        let group = &nest.groups[kernels[self.kernel].0];
        let open = |id: LoopId| sizes.lengths[id.index()].size.map(|_| scenario.trips[id.index()]);
        let (filled, width) = match &recipe.core {
            Core::Tile { along, tile, .. } | Core::Product(Product { along, tile, .. }) => {
                (*along, tile.lanes * tile.vectors)
            }
            Core::Jam { id, count, .. } => (*id, *count),
            Core::Plain | Core::Unrolled => (group.loops[0], 0),
        };
        if open(filled).is_some_and(|trips| trips < width as f64) {
            return f64::INFINITY;
        }
        // A loop that only repeats the rest, as it did before, may be short.
        let repeats = group.loops.len() > 2
            && recipe.order[0] == group.loops[0]
            && recipe.strips.is_empty()
            && matches!(recipe.core, Core::Jam { id, .. } if id != group.loops[0]);
        let shortest = group.loops.iter().skip(repeats.into()).filter_map(|&id| open(id)).fold(f64::INFINITY, f64::min);
        let short = SHORT_MARGINS.into_iter().find(|(below, _)| shortest < *below).map_or(1.0, |(_, margin)| margin);
        let is_swap = group.loops.len() == 2 && !recipe.is_scalar && recipe.order != group.loops;
        let is_simple = match recipe.core {
            Core::Plain | Core::Jam { lag: 0, .. } => is_swap,
            // Where whole columns are skipped, this is the swap that tests least.
            Core::Unrolled => !group.predicate().flags.is_empty(),
            _ => false,
        };
        let is_slanted = group
            .loops
            .iter()
            .any(|id| sizes.lengths[id.index()].size.is_some() && sizes.lengths[id.index()].factor < 1.0);
        let iterations = group.loops.iter().map(|id| scenario.trips[id.index()]).product::<f64>();
        let is_wasteful = worst_stream(&group.loops, &kernels[self.kernel].1).is_some();
        let is_roomy = is_wasteful && shortest >= ROOMY_SIDE && iterations >= SMALL_NEST;
        let is_shallow = group.loops.iter().filter(|&&id| open(id).is_some()).count() <= 2;
        let own = match () {
            () if is_roomy && (is_simple || is_shallow && recipe.order != group.loops) => ROOMY_MARGIN,
            () if is_simple => SWAP_MARGIN,
            () if is_slanted && shortest < SMALL_TRIANGLE => MARGIN * MARGIN,
            () => MARGIN,
        };
        let sparse = if skips_lines(nest, group) { SPARSE_MARGIN } else { 0.0 };
        (own * short).max(sparse).max(if iterations < SMALL_NEST { MARGIN } else { 0.0 })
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
        let gain = |scenario: &Scenario| self.gain(recipe, &model, scenario) / self.margin(recipe, scenario);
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
