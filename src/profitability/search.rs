//! Decides which copies a nest gets, and offers candidates for each until one is accepted.

use super::candidates::carries;
use super::judge::Judge;
use super::recipes::{Core, Kitchen, Recipe, Thrift};
use super::sizes::Sizes;
use super::streams::{self, Stream};
use super::thresholds::Least;
use super::{Target, Vectors};
use crate::model::{Check, LoopId, Nest, Refusal, ScalarId, Schedule, ValueId, unique};
use crate::options::Options;
use crate::schedule::{self};
use crate::solver::domain::Budget;
use itertools::{Itertools, iproduct};
use std::cell::Cell;

/// The random schedules that the option `seed` tries.
const RANDOM_TRIES: usize = 24;

/// What a copy for wider vectors must gain over the one without.
const WIDER_GAIN: f64 = 1.1;
/// A copy that takes an innermost loop this short needs no second one for shorter loops.
const SHORT_TRIPS: i128 = 3;
/// The layouts that get copies, where only the running program knows which strides are the small ones.
const MOST_LAYOUTS: usize = 2;
/// More statements than this keep the processor busy, whatever they wait for.
pub const LONG_BODY: usize = 96;
/// Each candidate costs time for all statements of the nest. With more, only a bad walk through memory is worth that.
const LARGE_NEST: usize = 256;

type Accept<'f, T> = &'f dyn Fn(&Candidate) -> Result<T, Refusal>;

/// What one copy of a nest is made for.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Goal {
    /// The loop whose run-time strides are one element.
    pub unit: Option<LoopId>,
    /// Vectors that the guard must ask the processor for.
    pub wider: Option<Vectors>,
    /// Whether those are only for a tile of registers with several rows.
    pub only_tiles: bool,
    /// Whether it is for what an earlier copy leaves: then it takes nothing from the pool.
    pub is_fallback: bool,
    /// A loop that is short.
    pub short: Option<LoopId>,
}

#[derive(Clone)]
pub struct Candidate {
    /// Without its buffers, so that another group can be changed in it.
    draft: Schedule,
    /// The kernels that it changes, each with its recipe.
    pub(super) recipes: Vec<(usize, Recipe)>,
    pub schedule: Schedule,
    /// The guard's tests that it pays.
    pub tests: Vec<Check>,
    /// Those of them that are about strides.
    stride_tests: Vec<Check>,
    /// The loops by their likely strides, largest first, where run-time strides leave that open.
    pub strides: Vec<LoopId>,
    pub gain: f64,
    /// What the tests ask of the iterations of loops, alone or together.
    pub least: Least,
    /// The same for a shape without a very long side.
    pub usual_least: Least,
    pub wider: Option<Vectors>,
    /// Whether it keeps a tile of results in registers, so that arithmetic bounds it, and whether it packs operands.
    pub is_arithmetic: bool,
    pub packs: bool,
    /// Whether its failure would tell why the loops cannot be swapped.
    pub is_plain: bool,
    /// The loop that is innermost in it.
    pub innermost: Option<LoopId>,
}

impl Candidate {
    /// One that changes the whole nest at once, and needs neither wider vectors nor the pool.
    pub(super) fn of(schedule: Schedule, tests: Vec<Check>, least: Least, gain: f64) -> Self {
        Self {
            draft: schedule.clone(),
            recipes: Vec::new(),
            stride_tests: Vec::new(),
            schedule,
            tests,
            strides: Vec::new(),
            gain,
            usual_least: least.clone(),
            least,
            wider: None,
            is_arithmetic: false,
            packs: false,
            is_plain: false,
            innermost: None,
        }
    }
}

pub struct Search<'a> {
    pub(super) nest: &'a Nest,
    pub(super) target: &'a Target,
    pub(super) options: &'a Options,
    pub(super) sizes: Sizes,
    /// The innermost groups that could gain, longest running first.
    pub(super) kernels: Vec<(usize, Vec<Stream<'a>>)>,
    /// Whether the search has met a group whose results could fill a tile of registers.
    pub(super) has_product: Cell<bool>,
    /// Whether it has met a schedule that would be much faster with wider vectors.
    pub(super) is_bound_by_vectors: Cell<bool>,
    /// A value for which an order had no room.
    no_room: Cell<Option<ValueId>>,
}

impl<'a> Search<'a> {
    /// Fails if no group could gain.
    pub fn new(nest: &'a Nest, target: &'a Target, options: &'a Options, budget: &Budget) -> Result<Self, Refusal> {
        let groups = nest.groups.iter().enumerate().filter(|(_, group)| group.loops.len() > 1 && nest.is_leaf(group));
        let kernels = groups.map(|(at, group)| (at, streams::streams(nest, &group.loops, group.statements.iter())));
        let mut kernels = kernels.filter(|(at, streams)| options.force || may_gain(nest, *at, streams)).collect_vec();
        if kernels.is_empty() {
            return Err(streams::blind_spot(nest).map_or(Refusal::NotProfitable, Refusal::UnknownStride));
        }
        let sizes = Sizes::of(nest, budget);
        let typical = sizes.scenario(|_| 1000.0);
        let weight =
            |group: usize| nest.groups[group].loops.iter().map(|id| typical.trips[id.index()]).product::<f64>();
        kernels.sort_by(|a, b| weight(b.0).total_cmp(&weight(a.0)));
        Ok(Self {
            nest,
            target,
            options,
            sizes,
            kernels,
            has_product: Cell::new(false),
            is_bound_by_vectors: Cell::new(false),
            no_room: Cell::new(None),
        })
    }

    /// Leaves all but these groups as they are, if any are named.
    pub fn only(mut self, groups: Option<&[usize]>) -> Result<Self, Refusal> {
        self.kernels.retain(|(group, _)| groups.is_none_or(|groups| groups.contains(group)));
        if self.kernels.is_empty() { Err(Refusal::NotProfitable) } else { Ok(self) }
    }

    pub fn is_tiled(&self) -> bool {
        self.sizes.has_tiles()
    }

    /// The copies to build, in the order in which their guards are tried. `accept` judges a candidate.
    pub fn run<T>(&self, accept: Accept<T>, is_exhausted: &dyn Fn() -> bool) -> Result<Vec<T>, Refusal> {
        if let Some(random) =
            self.random().take_while(|_| !is_exhausted()).find_map(|candidate| accept(&candidate).ok())
        {
            return Ok(vec![random]);
        }
        let best = |goal| self.best(goal, accept, is_exhausted);
        let (mut copies, mut refusal) = (Vec::new(), None);
        for goal in self.goals() {
            let first = best(goal)
                .inspect_err(|new| refusal = refusal.filter(|old| *old != Refusal::NotProfitable).or(Some(*new)))
                .ok();
            let least = first.as_ref().map_or(1.0, |(first, _)| WIDER_GAIN * first.gain);
            let avx2 = self.target.wider.iter().copied().find(|wider| wider.bytes == 32);
            let avx2 =
                avx2.filter(|_| self.is_bound_by_vectors.take() && !self.has_product.get() && !self.options.force);
            let wide = avx2.and_then(|wider| best(Goal { wider: Some(wider), ..goal }).ok());
            let wider = self.target.wider.iter().filter(|_| self.has_product.get());
            let wider = wider.filter_map(|&wider| best(Goal { wider: Some(wider), only_tiles: true, ..goal }).ok());
            let mut found =
                wider.filter(|(wide, _)| wide.is_arithmetic && (wide.gain > least || self.options.force)).collect_vec();
            // Nearly every processor has AVX2, and one that the program is built for has its own vectors.
            let is_covered = found
                .last()
                .and_then(|(wide, _)| wide.wider)
                .is_some_and(|wide| wide.bytes == 32 || self.target.vectors.registers == 32);
            let fallback = first.as_ref().and_then(|(first, _)| self.fallback(goal, first));
            let takes_more = |goal: Goal, last: &Candidate| {
                goal.short
                    .zip(first.as_ref())
                    .is_none_or(|(id, (first, _))| self.least(last, id) < self.least(first, id))
            };
            let last = fallback.and_then(|goal| best(goal).ok().filter(|(last, _)| takes_more(goal, last)));
            found.extend(wide.filter(|(wide, _)| wide.gain > least));
            found.extend(first.filter(|(first, _)| !(is_covered && first.packs)));
            found.extend(last.filter(|(last, _)| found.iter().all(|(other, _)| other.schedule != last.schedule)));
            copies.push(found);
        }
        copies.retain(|found| !found.is_empty());
        copies.sort_by(|a, b| b[0].0.gain.total_cmp(&a[0].0.gain));
        copies.truncate(if self.options.force { 1 } else { MOST_LAYOUTS });
        let copies = copies.into_iter().flatten().map(|(_, copy)| copy).collect_vec();
        let no_room = self.no_room.get().filter(|_| streams::worst_access(self.nest).is_some()).map(Refusal::NoRoom);
        let refusal = refusal.filter(|refusal| *refusal != Refusal::NotProfitable).or(no_room);
        if copies.is_empty() { Err(refusal.unwrap_or(Refusal::NotProfitable)) } else { Ok(copies) }
    }

    /// Gives each innermost group in turn the first of its candidates that is accepted.
    fn best<T>(
        &self,
        goal: Goal,
        accept: Accept<T>,
        is_exhausted: &dyn Fn() -> bool,
    ) -> Result<(Candidate, T), Refusal> {
        let (mut best, mut refusals): (Option<(Candidate, T)>, _) = (None, Vec::new());
        for kernel in (0..self.kernels.len()).take_while(|_| !is_exhausted()) {
            let mut all = self.candidates(goal, kernel, best.as_ref().map(|(base, _)| base.clone()));
            let mut candidates = std::iter::from_fn(|| if is_exhausted() { None } else { all.next() });
            let accepted = candidates.find_map(|candidate| match accept(&candidate) {
                Ok(copy) => Some((candidate, copy)),
                Err(refusal) => {
                    refusals.push((!candidate.is_plain, refusal));
                    None
                }
            });
            best = accepted.or(best);
        }
        best.ok_or(
            refusals
                .into_iter()
                .min_by_key(|(is_elaborate, refusal)| (*is_elaborate, matches!(refusal, Refusal::NoRoom(_))))
                .map_or(Refusal::NotProfitable, |(_, refusal)| refusal),
        )
    }

    /// One goal for each loop whose run-time strides may be the small ones.
    fn goals(&self) -> Vec<Goal> {
        let (group, streams) = &self.kernels[0];
        let loops = self.nest.groups[*group].loops.iter().copied();
        let units = loops.filter(|&id| streams.iter().any(|stream| stream.may_be_unit(id))).map(Some).collect_vec();
        let goal = |unit| Goal { unit, wider: None, only_tiles: false, is_fallback: false, short: None };
        if units.is_empty() { vec![goal(None)] } else { units.into_iter().map(goal).collect() }
    }

    /// The copy for what another one's guard turns away, if there may be a better one than the original.
    fn fallback(&self, goal: Goal, first: &Candidate) -> Option<Goal> {
        let is_deep = self.nest.groups[self.kernels[0].0].loops.len() > 2;
        let short =
            first.innermost.filter(|id| is_deep && !first.is_arithmetic && self.least(first, *id) > SHORT_TRIPS);
        (first.packs || short.is_some() && !self.options.force).then_some(Goal {
            is_fallback: true,
            short,
            wider: None,
            ..goal
        })
    }

    /// The iterations that a candidate's tests ask of a loop alone.
    fn least(&self, candidate: &Candidate, id: LoopId) -> i128 {
        let size = |id: LoopId| self.sizes.lengths[id.index()].size;
        let own =
            candidate.usual_least.iter().filter(|(loops, _)| matches!(loops[..], [other] if size(other) == size(id)));
        own.map(|(_, trips)| *trips).max().unwrap_or(1)
    }

    /// Seeded random schedules, if the options ask for them.
    fn random(&self) -> impl Iterator<Item = Candidate> {
        let mut rng = fastrand::Rng::with_seed(self.options.seed.unwrap_or(0) ^ (self.nest.types.len() as u64) << 32);
        let tries = if self.options.seed.is_some() && rng.u8(..4) > 0 { RANDOM_TRIES } else { 0 };
        let schedules = (0..tries).filter_map(move |_| schedule::random::schedule(self.nest, &mut rng));
        schedules.map(move |(schedule, _)| Candidate::of(schedule, Vec::new(), Vec::new(), 1.0))
    }

    /// What may become of one group, on top of what `base` has done to others.
    fn candidates(&self, goal: Goal, kernel: usize, base: Option<Candidate>) -> impl Iterator<Item = Candidate> {
        let (nest, (group, streams)) = (self.nest, &self.kernels[kernel]);
        let kitchen = Kitchen {
            nest,
            group: *group,
            stack: self.options.stack.into(),
            strip: self.options.strip,
            no_room: &self.no_room,
        };
        let written = Schedule::as_written(nest);
        let draft = base.as_ref().map_or(&written, |base| &base.draft).clone();
        let judge = Judge::new(self, goal, kernel, base.as_ref());
        let is_untouched = draft
            .leaves()
            .iter()
            .filter(|placed| placed.leaf.group == *group)
            .exactly_one()
            .is_ok_and(|placed| placed.bands().all(|band| band.is_rolled()));
        let ranked = judge
            .as_ref()
            .filter(|_| is_untouched)
            .map_or(Vec::new(), |judge| self.rank(&kitchen, judge, goal, streams, &draft));
        let has_homes = (0..nest.scalars.len()).any(|at| Schedule::possible_home(nest, ScalarId(at)).is_some());
        let thrifts = iproduct!([true, false], [true, false]).filter(move |&(_, uses_homes)| has_homes || !uses_homes);
        let thrifts = thrifts.map(|(recomputes, uses_homes)| Thrift { recomputes, uses_homes });
        let mut tried = Vec::new();
        iproduct!(ranked, thrifts).filter_map(move |(recipe, thrift)| {
            let (draft, schedule) =
                kitchen.cook(&draft, &recipe, thrift).filter(|(_, schedule)| !tried.contains(schedule))?;
            tried.push(schedule.clone());
            let (gain, size_tests, [least, usual_least]) = judge.as_ref()?.worth(&recipe, &schedule)?;
            let loops = &nest.groups[*group].loops;
            let unit = goal.unit.filter(|unit| !self.options.force && loops.contains(unit));
            let mut stride_tests = base.as_ref().map_or(Vec::new(), |base| base.stride_tests.clone());
            stride_tests.extend(unit.into_iter().flat_map(|unit| {
                streams.iter().flat_map(move |stream| stream.unit_tests(nest, unit, loops[loops.len() - 1]))
            }));
            let by_stride = recipe.order.iter().copied().filter(|&id| Some(id) != goal.unit).chain(goal.unit);
            let strides = by_stride.filter(|_| streams.iter().any(Stream::has_open_strides));
            let (packs, is_arithmetic) = (
                matches!(recipe.core, Core::Product(_)),
                matches!(recipe.core, Core::Product(_) | Core::Tile { across: Some(_), .. }),
            );
            let is_plain = matches!(recipe.core, Core::Plain)
                && recipe.strips.is_empty()
                && !recipe.embeds
                && recipe.split.is_none();
            let new = Candidate {
                draft,
                schedule,
                tests: [&size_tests[..], &stride_tests].concat(),
                stride_tests,
                recipes: base.iter().flat_map(|base| base.recipes.clone()).chain([(kernel, recipe.clone())]).collect(),
                strides: strides.collect(),
                gain,
                least,
                usual_least,
                wider: goal.wider,
                is_arithmetic,
                packs,
                is_plain,
                innermost: recipe.order.last().copied(),
            };
            Some(match &base {
                None => new,
                Some(base) => Candidate {
                    strides: unique([&base.strides[..], &new.strides].concat()),
                    packs: base.packs || packs,
                    is_arithmetic: base.is_arithmetic || is_arithmetic,
                    gain: base.gain,
                    is_plain: base.is_plain,
                    innermost: base.innermost,
                    ..new
                },
            })
        })
    }
}

/// Whether a group walks memory badly, waits for its own results, or uses its operands again.
fn may_gain(nest: &Nest, group: usize, streams: &[Stream]) -> bool {
    let (loops, statements) = (&nest.groups[group].loops, &nest.groups[group].statements);
    let is_updated = |stream: &Stream| stream.written && loops.iter().any(|&id| stream.stride(id).is_zero());
    let reuses = || streams.iter().any(is_updated) && streams.iter().any(|stream| !stream.written);
    let is_small = statements.len() <= LONG_BODY && nest.statements().nth(LARGE_NEST).is_none();
    streams.iter().any(Stream::is_known)
        && (streams::worst_stream(loops, streams).is_some()
            || is_small && (carries(nest, statements, loops[loops.len() - 1]) || reuses()))
}
