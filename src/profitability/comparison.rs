//! Compares schedules with the nest as it was, and finds the sizes from which one gains.

use super::cost::Model;
use super::sizes::{LEAST_DENSE, Pitches, Scenario, Sizes};
use super::steps::Setting;
use super::streams::{Stream, UnitLoops, streams};
use super::stride::Stride;
use super::thresholds::{HARMLESS, Least, MANY, Region, Space};
use super::weights::MARGIN;
use super::{Target, Vectors};
use crate::model::{Check, LoopId, LoopSet, Nest, Poly, Reason, Schedule, unique};
use crate::options::Options;
use itertools::Itertools;
use rustc_hash::FxHashMap as HashMap;
use smallvec::SmallVec;
use std::cell::RefCell;

/// The gain for which a second copy of a nest is worth its code.
pub const GAIN: f64 = 1.3;
/// The cycles that a guard and a copy lose when they are not in the caches, as they always are while they are timed.
const COLD_START: f64 = 60.0;
/// The taps of a filter's window, and the iterations of a loop that is taken to be short.
const FEW: f64 = 5.0;
/// Rows whose pitch is a multiple of this fall into few cache sets.
const CONFLICTING_PITCH: i128 = 1024;
/// The share of its iterations in which a rare condition on data holds.
const SELDOM: f64 = 0.05;

/// A nest on a machine.
#[derive(Clone, Copy)]
pub struct Subject<'s> {
    pub nest: &'s Nest,
    pub target: &'s Target,
    pub options: &'s Options,
    pub sizes: &'s Sizes,
}

/// What one copy of a nest is made for.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Goal {
    pub unit: Option<UnitLoops>,
    /// Vectors that the guard must ask the processor for.
    pub wider: Option<Vectors>,
    /// Whether those are only for a tile of registers with several rows.
    pub only_tiles: bool,
    /// Whether it is for what an earlier copy leaves: then it takes nothing from the pool.
    pub is_fallback: bool,
    /// Whether its vectors skip the work for a store whose condition fails in all lanes.
    pub skips_idle_lanes: bool,
    /// A loop that is short.
    pub short: Option<LoopId>,
}

/// Where a schedule pays.
#[derive(Clone, Default)]
pub struct Worth {
    /// The mean of a middling nest and a large one, or what PGO's counts give.
    pub gain: f64,
    /// The guard's tests of the sizes.
    pub tests: Vec<Check>,
    /// What they ask of the iterations of loops, alone or together.
    pub least: Least,
    /// The same for a large nest without a very long side.
    pub usual_least: Least,
    /// The iterations of the smallest nest that they take.
    pub volume: f64,
}

impl Worth {
    /// Whether its tests take the nests that those of another do, but for some that are less than twice as large.
    pub fn nearly_covers(&self, other: &Self) -> bool {
        let is_asked = |(loops, trips): &(Vec<LoopId>, i128)| {
            loops.len() > 1 || other.least.iter().any(|(same, least)| same == loops && least >= trips)
        };
        self.volume <= 2.0 * other.volume && self.least.iter().all(is_asked)
    }
}

/// How a schedule does at a few likely sizes.
#[derive(Clone, Copy)]
pub struct Score {
    pub mean: f64,
    pub best: f64,
}

/// Compares schedules with the original, by what they do for some innermost groups.
pub struct Comparison<'s> {
    subject: Subject<'s>,
    goal: Goal,
    space: Space<'s>,
    before: Model,
    /// The other innermost groups that are as deep. They count with what they lose against this copy.
    others: Vec<usize>,
    base: Option<Model>,
    /// The run-time pitches that the two written innermost loops jump by.
    pitches: Vec<Poly>,
    /// The loops over the taps of a filter. They are short as a rule, and a copy loses nothing where they are long.
    pub window: LoopSet,
}

impl<'s> Subject<'s> {
    /// The model of a copy.
    pub fn model(&self, goal: Goal, schedule: &Schedule) -> Model {
        Model::new(&self.setting(goal, false), self.sizes, schedule)
    }

    pub fn written(&self) -> Option<Schedule> {
        Schedule::as_written(self.nest).buffer(self.nest).ok()
    }

    /// The model of the user's own loops, which are `written`.
    pub fn original(&self, goal: Goal, written: &Schedule) -> Model {
        Model::new(&self.setting(Goal { wider: None, ..goal }, true), self.sizes, written)
    }

    fn setting(&self, goal: Goal, is_original: bool) -> Setting<'s> {
        let (Self { nest, target, .. }, unit) = (*self, goal.unit);
        Setting {
            nest,
            groups: &nest.groups,
            target,
            vectors: goal.wider.unwrap_or(target.vectors),
            unit,
            is_original,
            skips_idle_lanes: goal.skips_idle_lanes,
        }
    }
}

impl<'s> Comparison<'s> {
    /// `base` is the schedule that the groups are to change in, if others have changed already.
    pub fn new(subject: Subject<'s>, goal: Goal, groups: &[usize], base: Option<&Schedule>) -> Option<Self> {
        let (Subject { nest, sizes, .. }, own) = (subject, groups.iter().map(|&group| &subject.nest.groups[group]));
        let length = |id: &LoopId| sizes.lengths[id.index()];
        let shape = |stream: &Stream| {
            // The taps of a filter move along the same dimension as its results.
            let is_first = |at: usize| stream.strides[..at].iter().all(|(_, other)| *other != stream.strides[at].1);
            let moving =
                stream.strides.iter().enumerate().filter(|(at, (_, stride))| !stride.is_zero() && is_first(*at));
            let moving = moving.map(|(_, (id, _))| length(id));
            let (open, fixed): (Vec<_>, Vec<_>) = moving.partition(|length| length.size.is_some());
            (open.len(), fixed.iter().map(|length| length.factor as u64).fold(1, u64::saturating_mul))
        };
        let all = own.clone().flat_map(|group| streams(nest, &group.loops, group.statements.iter())).collect_vec();
        let (rank, fixed) = all.iter().map(shape).max().unwrap_or((0, 1));
        let loops = unique(own.clone().flat_map(|group| group.loops.iter().copied()));
        let open = unique(loops.iter().filter_map(|id| length(id).size));
        let depth = own.map(|group| group.loops.len()).min().unwrap_or(0);
        let is_other = |at: &usize| {
            !groups.contains(at) && nest.groups[*at].loops.len() >= depth && nest.is_leaf(&nest.groups[*at])
        };
        let inner = all.iter().flat_map(|stream| stream.strides.iter().rev().take(2));
        let pitches = inner.filter_map(|(_, stride)| match stride {
            Stride::RunTime(bytes) if nest.symbols.loops(bytes).is_empty() => Some(bytes.clone()),
            _ => None,
        });
        let (others, written) = ((0..nest.groups.len()).filter(is_other).collect_vec(), subject.written()?);
        Some(Self {
            subject,
            goal,
            space: Space { sizes, loops, open, rank, fixed: fixed as f64 },
            before: subject.original(goal, &written),
            base: (!others.is_empty()).then(|| subject.model(goal, base.unwrap_or(&written))),
            others,
            pitches: unique(pitches),
            window: LoopSet::NONE,
        })
    }

    fn gain(&self, model: &Model, scenario: &Scenario) -> f64 {
        self.gain_beyond(1.0, model, scenario)
    }

    fn gain_beyond(&self, margin: f64, model: &Model, scenario: &Scenario) -> f64 {
        // A move such as a jam also settles what becomes of the groups beside its own.
        let is_open =
            |group: usize| !model.has_settled(group) || self.base.as_ref().is_some_and(|it| it.has_settled(group));
        let others: SmallVec<[usize; 8]> = self.others.iter().copied().filter(|&group| is_open(group)).collect();
        let is_other = |group: Option<usize>| group.is_some_and(|group| others.contains(&group));
        let loss = |base: &Model| model.cycles(scenario, 1.0, is_other) - base.cycles(scenario, 1.0, is_other);
        let [before, after] =
            [(&self.before, 1.0), (model, margin)].map(|(it, margin)| it.cycles(scenario, margin, |it| !is_other(it)));
        // A single loop is mostly started again and again by the loops around it.
        let after = after + if self.space.loops.len() > 1 { COLD_START } else { 0.0 };
        before / (after + self.base.as_ref().map_or(0.0, loss).max(0.0))
    }

    /// What is left of the original's speed if the guard meets a zero factor. It skips each in about a cycle.
    fn gain_with_zeros(&self, scenario: &Scenario) -> Option<f64> {
        let nest = self.subject.nest;
        let load = nest.statement(*nest.nonzero_factors().first()?)?;
        let loops = nest.symbols.loops(&load.accesses()[0].address.sum());
        let factors = loops.iter().map(|id| scenario.trips[id.index()]).product::<f64>();
        Some(factors / (factors + COLD_START))
    }

    /// A square nest over so many elements.
    fn square(&self, elements: f64) -> Scenario {
        let (space, short) = (&self.space, self.goal.short.and_then(|id| self.space.sizes.lengths[id.index()].size));
        self.with_few_taps(space.sizes.scenario(|size| if short == Some(size) { FEW } else { space.side(elements) }))
    }

    fn with_few_taps(&self, mut scenario: Scenario) -> Scenario {
        for id in self.window.iter().filter(|id| self.space.sizes.lengths[id.index()].size.is_some()) {
            scenario.trips[id.index()] = scenario.trips[id.index()].min(FEW);
        }
        scenario
    }

    /// The gain on arrays for the second cache, for the third with and without conflicts, and for none.
    pub fn score(&self, schedule: &Schedule) -> Score {
        let model = self.subject.model(self.goal, schedule);
        let [small, middle, large] = [2e4, 5e5, MANY].map(|elements| self.square(elements));
        let conflicting = Scenario { pitches: Pitches::Round, ..middle.clone() };
        let [small, middle, large, conflicting] = [small, middle, large, conflicting].map(|it| self.gain(&model, &it));
        // An array of more dimensions is seldom a cube, and may well be a few large planes.
        let planes = (self.space.rank > 2 && self.space.open.len() > 2)
            .then(|| self.gain(&model, &self.with_few_taps(self.space.planes(FEW))));
        let (large, most) = planes.map_or((large, large), |planes| ((large * planes).sqrt(), large.max(planes)));
        let in_runs =
            model.counts_flags().then(|| self.gain(&model, &Scenario { has_runs: true, ..self.square(MANY) }));
        let most = most.max(in_runs.unwrap_or(0.0));
        // A loss at small sizes is only the guard's to keep out.
        let mean = (small.max(1.0) * (middle.max(1.0) * conflicting).sqrt() * large).cbrt();
        match self.counted_gain(&model) {
            Some(counted) => Score { mean: (mean * counted).sqrt(), best: counted },
            None => Score { mean, best: small.max(middle).max(most) },
        }
    }

    /// The gain at the sizes that PGO has counted. The mean trips of many small nests and a few large ones have a shape
    /// that neither has, so a square of the same volume counts too.
    fn counted_gain(&self, model: &Model) -> Option<f64> {
        let (Subject { target, sizes, options, .. }, space) = (self.subject, &self.space);
        let counted = |id: &LoopId| target.counted_trips.get(id.index()).copied().flatten();
        let open = space.loops.iter().filter(|id| sizes.lengths[id.index()].size.is_some());
        let sides: Vec<_> =
            open.clone().map(|id| Some(counted(id)? / sizes.lengths[id.index()].factor)).collect::<Option<_>>()?;
        (!sides.is_empty() && !options.ignores_sizes()).then_some(())?;
        let side = sides.iter().product::<f64>().powf((sides.len() as f64).recip());
        let square = space.scenario(&vec![side; space.open.len()]);
        let mut mean = square.clone();
        open.for_each(|id| mean.trips[id.index()] = counted(id).unwrap_or(side));
        Some(self.gain(model, &mean).max(self.gain(model, &square)))
    }

    /// Whether LLVM makes vectors of the original.
    pub fn is_vectorized(&self) -> bool {
        self.before.is_vectorized()
    }

    /// How far a copy exceeds the gain that is asked of it, at a value of each open size.
    fn surplus(&self, model: &Model, values: &[f64], pitches: Pitches) -> f64 {
        let usual = Scenario { pitches, has_runs: true, ..self.with_few_taps(self.space.scenario(values)) };
        let has_conditions = model.has_conditions() || self.before.has_conditions();
        let sparse = (has_conditions && !self.subject.target.only_skips_diagonals && !self.goal.skips_idle_lanes)
            .then(|| Scenario { density: SELDOM, ..usual.clone() });
        let round = model.crosses_rows().then(|| Scenario { pitches: Pitches::Round, ..usual.clone() });
        let unusual = sparse.into_iter().chain(round).map(|it| self.gain(model, &it));
        let unusual = unusual.chain(self.gain_with_zeros(&usual)).map(|gain| gain / HARMLESS);
        let surplus = self.gain_beyond(MARGIN, model, &usual);
        if surplus < 1.0 { surplus } else { unusual.fold(surplus, f64::min) }
    }

    /// From how many iterations of a loop that flags skip a copy gains under masks. The other loops are long.
    pub fn masks_from(&self, model: &Model, id: LoopId) -> Option<i128> {
        let pays = |values: &[f64]| {
            let usual = self.with_few_taps(self.space.scenario(values));
            // With fewer flags set, the original skips more, and masks take as long.
            let thinnest = self.gain(model, &Scenario { density: LEAST_DENSE, ..usual.clone() });
            self.gain_beyond(MARGIN, model, &usual).min(thinnest / HARMLESS)
        };
        self.space.least_of(id, &pays)
    }

    /// The [`Worth::gain`] of a copy. Fails if it does not pay on a large nest.
    pub fn usual_gain(&self, model: &Model) -> Option<f64> {
        let large = vec![self.space.large(); self.space.open.len()];
        (self.subject.options.ignores_sizes() || self.surplus(model, &large, Pitches::Odd) >= 1.0).then_some(())?;
        let gains = [2e4, 1e6].into_iter().map(|elements| self.gain(model, &self.square(elements)).max(1.0));
        Some(self.counted_gain(model).unwrap_or_else(|| gains.product::<f64>().sqrt()))
    }

    /// Fails if the schedule does not pay on a large nest.
    pub fn worth(&self, schedule: &Schedule) -> Option<Worth> {
        let (symbols, space, model) =
            (&self.subject.nest.symbols, &self.space, self.subject.model(self.goal, schedule));
        let gain = self.usual_gain(&model)?;
        if self.subject.options.ignores_sizes() {
            return Some(Worth { gain, ..Worth::default() });
        }
        let known = RefCell::new(HashMap::default());
        let surplus = |values: &[f64], pitches: Pitches| {
            let key: SmallVec<[u64; 6]> = values.iter().map(|value| value.to_bits()).collect();
            *known.borrow_mut().entry((key, pitches)).or_insert_with(|| self.surplus(&model, values, pitches))
        };
        let general = space.general(&|values| surplus(values, Pitches::Odd))?;
        // Smaller nests may pay too: if no side is very short, or if a pitch is a multiple of a high power of two.
        let small = space.small(&|values| surplus(values, Pitches::Odd)).into_iter().map(|region| (region, None));
        let is_round =
            self.pitches.iter().map(|pitch| symbols.div(pitch, &CONFLICTING_PITCH.into()) * CONFLICTING_PITCH - pitch);
        let is_round =
            is_round.reduce(|a, b| symbols.max(a, b)).filter(|_| general.volume() > CONFLICTING_PITCH as f64);
        let conflicting = is_round.and_then(|is_round| {
            let region = space.general(&|values| surplus(values, Pitches::Round))?;
            (4.0 * region.volume() < general.volume()).then_some((region, Some(is_round)))
        });
        let mut regions = vec![(general.clone(), None)];
        for (region, condition) in small.chain(conflicting) {
            if !regions.iter().any(|(other, _)| other.nearly_covers(&region)) {
                regions.push((region, condition));
            }
        }

        // What all regions ask is tested first, and then that one of them has the rest.
        let around = regions[1..].iter().fold(general.clone(), |around, (region, _)| around.or(region));
        let common = space.forms(&around);
        let rest = |(region, condition): (Region, Option<Poly>)| {
            let beyond = space.forms(&region).into_iter().filter(|form| !common.contains(form));
            beyond.chain(condition).reduce(|a, b| symbols.min(a, b))
        };
        let rests: Option<Vec<_>> = regions.into_iter().map(rest).collect();
        let one_of = rests.and_then(|rests| rests.into_iter().reduce(|a, b| symbols.max(a, b)));
        let tests = common.iter().cloned().chain(one_of).map(|form| Check::at_least(form, 0, Reason::Size)).collect();
        Some(Worth {
            gain,
            tests,
            least: space.least(&around),
            usual_least: space.least(&general),
            volume: around.volume(),
        })
    }
}
