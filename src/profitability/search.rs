//! Decides which copies a nest gets, and offers candidates for each until one is accepted.

use super::candidates::carries;
use super::comparison::{GAIN, Goal, Subject, Worth};
use super::offers::Candidate;
use super::recipes::Recipe;
use super::sizes::Sizes;
use super::streams::{self, Stream, UnitLoops};
use super::{Target, tabulating};
use crate::model::{LoopId, LoopSet, Nest, Refusal, ValueId};
use crate::options::Options;
use crate::schedule::{self};
use itertools::Itertools;
use rustc_hash::FxHashMap as HashMap;
use std::cell::{Cell, RefCell};

/// The random schedules that the option `seed` tries.
const RANDOM_TRIES: usize = 24;

/// What a copy for wider vectors must gain over the one without.
pub const WIDER_GAIN: f64 = 1.2;
/// A copy that takes an innermost loop this short needs no second one for shorter loops.
const SHORT_TRIPS: i128 = 3;
/// The layouts that get copies, where only the running program knows which strides are the small ones.
const MOST_LAYOUTS: usize = 2;
/// More statements than this keep the processor busy, whatever they wait for.
pub const LONG_BODY: usize = 96;
/// Each candidate costs time for all statements of the nest. With more, only a bad walk through memory is worth that.
const LARGE_NEST: usize = 256;

/// An accepted candidate with its copy.
type Found<T> = (Candidate, T);
type Accept<'f, T> = &'f dyn Fn(&Candidate) -> Result<T, Refusal>;

pub struct Search<'a> {
    pub(super) nest: &'a Nest,
    pub(super) target: &'a Target,
    pub(super) options: &'a Options,
    pub(super) sizes: &'a Sizes,
    /// The innermost groups that could gain, longest running first.
    pub(super) kernels: Vec<(usize, Vec<Stream<'a>>)>,
    /// Whether the search has met a group whose results could fill a tile of registers.
    pub(super) has_product: Cell<bool>,
    /// For each group, the recipes that wider vectors may help, best first. Those that are refused are taken out.
    pub(super) vectorized: RefCell<HashMap<usize, Vec<Recipe>>>,
    /// The products that go against a dependence, by the loops with unit strides, the group and the name. No other
    /// vectors make them legal.
    pub(super) illegal: RefCell<Vec<(Option<UnitLoops>, usize, String)>>,
    /// A value for which an order had no room.
    pub(super) no_room: Cell<Option<ValueId>>,
}

impl<'a> Search<'a> {
    /// Fails if no group could gain.
    pub fn new(Subject { nest, target, options, sizes }: Subject<'a>) -> Result<Self, Refusal> {
        let groups = nest.groups.iter().enumerate().filter(|(_, group)| group.loops.len() > 1 && nest.is_leaf(group));
        let kernels = groups.map(|(at, group)| (at, streams::streams(nest, &group.loops, group.statements.iter())));
        let mut kernels =
            kernels.filter(|(at, streams)| options.force || may_gain(nest, target, *at, streams)).collect_vec();
        if kernels.is_empty() {
            return Err(streams::blind_spot(nest).map_or(Refusal::NotProfitable, Refusal::UnknownStride));
        }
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
            vectorized: RefCell::default(),
            illegal: RefCell::default(),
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
    pub fn run<T>(&self, accept: Accept<T>, is_exhausted: &dyn Fn() -> bool) -> Result<Vec<Found<T>>, Refusal> {
        let accepted = |candidate| accept(&candidate).ok().map(|copy| (candidate, copy));
        if let Some(random) = self.random().take_while(|_| !is_exhausted()).find_map(accepted) {
            return Ok(vec![random]);
        }
        let (mut copies, mut refusal) = (Vec::new(), None);
        for goal in self.goals() {
            let first = self.best(goal, accept, is_exhausted);
            refusal = refusal.filter(|old| *old != Refusal::NotProfitable).or(first.as_ref().err().copied());
            // Wider vectors make no order legal, but a legal way to block a product may pay only with them.
            if matches!(first, Ok(_) | Err(Refusal::NotProfitable)) || self.has_product.get() {
                copies.push(self.beside(goal, first.ok(), &|goal| self.best(goal, accept, is_exhausted).ok()));
            }
        }
        copies.retain(|found| !found.is_empty());
        copies.sort_by(|a, b| b[0].0.worth.gain.total_cmp(&a[0].0.worth.gain));
        copies.truncate(if self.options.force { 1 } else { MOST_LAYOUTS });
        let copies = copies.into_iter().flatten().map(|(it, copy)| (self.sized(it), copy)).collect_vec();
        let no_room = self.no_room.get().filter(|_| streams::worst_access(self.nest).is_some()).map(Refusal::NoRoom);
        let refusal = refusal.filter(|refusal| *refusal != Refusal::NotProfitable).or(no_room);
        if copies.is_empty() { Err(refusal.unwrap_or(Refusal::NotProfitable)) } else { Ok(copies) }
    }

    /// The best copy for the program's own vectors, behind those for wider ones and ahead of one for what it turns away.
    fn beside<T>(&self, goal: Goal, first: Option<Found<T>>, best: &dyn Fn(Goal) -> Option<Found<T>>) -> Vec<Found<T>> {
        let least = first.as_ref().map_or(0.0, |(first, _)| WIDER_GAIN * first.worth.gain);
        let tiles = self.target.wider.iter().filter(|_| self.has_product.get());
        let tiles = tiles.filter_map(|&wider| best(Goal { wider: Some(wider), only_tiles: true, ..goal }));
        let mut found = tiles
            .filter(|(wide, _)| wide.is_arithmetic && (wide.worth.gain > least || self.options.force))
            .collect_vec();
        if let [(widest, _), (next, _)] = &found[..]
            && widest.worth.gain <= WIDER_GAIN * next.worth.gain
            && !self.options.force
        {
            found.remove(0);
        }
        // Nearly every processor has AVX2, and one that the program is built for has its own vectors.
        let narrowest = found.last().and_then(|(wide, _)| wide.goal.wider);
        let is_covered = narrowest.is_some_and(|wide| wide.bytes == 32 || self.target.vectors.registers == 32);
        let avx2 = self.target.avx2().filter(|_| !is_covered && !self.options.force);
        let wide = avx2.and_then(|wider| best(Goal { wider: Some(wider), ..goal }));
        found.extend(wide.filter(|(wide, _)| wide.worth.gain > least));
        let sized = |(candidate, copy): Found<T>| (self.sized(candidate), copy);
        let mut found = found.into_iter().map(sized).collect_vec();

        let Some(first) = first else { return found };
        let first = if is_covered && first.0.packs { first } else { sized(first) };
        let is_wide = |(wide, _): &Found<T>| wide.goal.wider == self.target.avx2() && !wide.packs;
        let is_replaced = is_covered && first.0.packs
            || !self.options.force && found.iter().any(|it| is_wide(it) && it.0.worth.nearly_covers(&first.0.worth));
        let takes_more =
            |goal: Goal, last: &Candidate| goal.short.is_none_or(|id| self.least(last, id) < self.least(&first.0, id));
        let last = self.fallback(goal, &first.0);
        // A copy for a short loop also takes small nests, of which its gain says little.
        let is_worth_its_code =
            |(last, _): &Found<T>| last.worth.gain >= GAIN || last.goal.short.is_some() || self.options.force;
        let last = last.and_then(|goal| {
            best(goal).filter(is_worth_its_code).map(sized).filter(|(last, _)| takes_more(goal, last))
        });
        found.extend(Some(first).filter(|_| !is_replaced));
        found.extend(last.filter(|(last, _)| found.iter().all(|(other, _)| other.schedule != last.schedule)));
        found
    }

    /// Every candidate that is accepted, for each width of vectors. The further groups get the same recipe as the first.
    pub fn all(&self, is_accepted: &dyn Fn(&Candidate) -> bool) -> Vec<Candidate> {
        let widths = [None].into_iter().chain(self.target.wider.iter().copied().map(Some));
        let is_wanted = |goal: &Goal| goal.wider.is_none_or(|wider| wider.bytes == 32 || self.has_product.get());
        let goal = |wider: Option<_>| Goal {
            wider,
            only_tiles: wider != self.target.avx2() && wider.is_some(),
            ..self.goals()[0]
        };
        let with_others = |first: Candidate| {
            (1..self.kernels.len()).fold(first, |base, kernel| {
                let mut all = self.candidates(base.goal, kernel, Some(base.clone())).map(|it| self.sized(it));
                all.find(|other| other.name == base.name && is_accepted(other)).unwrap_or(base)
            })
        };
        let all = widths.map(goal).filter(is_wanted).flat_map(|goal| self.candidates(goal, 0, None));
        let all = all.map(|it| self.sized(it)).filter(is_accepted);
        all.unique_by(|it| (it.name.clone(), it.goal.wider.map(|wider| wider.bytes))).map(with_others).collect()
    }

    /// Gives each innermost group in turn the first of its candidates that is accepted.
    fn best<T>(&self, goal: Goal, accept: Accept<T>, is_exhausted: &dyn Fn() -> bool) -> Result<Found<T>, Refusal> {
        let (mut best, mut refusals): (Option<Found<T>>, _) = (None, Vec::new());
        for kernel in (0..self.kernels.len()).take_while(|_| !is_exhausted()) {
            let (group, mut refused) = (self.kernels[kernel].0, Vec::new());
            let mut all = self.candidates(goal, kernel, best.as_ref().map(|(base, _)| base.clone()));
            let mut candidates = std::iter::from_fn(|| if is_exhausted() { None } else { all.next() });
            let accepted = candidates.find_map(|candidate| match accept(&candidate) {
                Ok(copy) => Some((candidate, copy)),
                Err(refusal) => {
                    refusals.push((!candidate.is_plain, refusal));
                    let is_illegal = matches!(refusal, Refusal::Dependence { .. } | Refusal::Inseparable { .. });
                    refused.push((candidate.name, is_illegal && candidate.packs && best.is_none()));
                    None
                }
            });
            refused.retain(|(name, _)| accepted.as_ref().is_none_or(|(candidate, _)| candidate.name != *name));
            let illegal = refused.iter().filter(|(name, _)| !refused.contains(&(name.clone(), false)));
            self.illegal.borrow_mut().extend(illegal.map(|(name, _)| (goal.unit, group, name.clone())));
            let is_open = |recipe: &Recipe| {
                let own = recipe.name(&self.nest.groups[group].loops);
                refused.iter().all(|(name, _)| *name != own)
            };
            self.vectorized.borrow_mut().entry(group).and_modify(|recipes| recipes.retain(is_open));
            best = accepted.or(best);
        }
        best.ok_or(
            refusals
                .into_iter()
                .min_by_key(|(is_elaborate, refusal)| (*is_elaborate, matches!(refusal, Refusal::NoRoom(_))))
                .map_or(Refusal::NotProfitable, |(_, refusal)| refusal),
        )
    }

    /// One goal for each loop whose run-time strides may be the small ones, and one for a transposed operand.
    fn goals(&self) -> Vec<Goal> {
        let is_open = |stream: &Stream| stream.strides.iter().any(|&(id, _)| stream.may_be_unit(id));
        let (group, streams) = self.kernels.iter().find(|(_, it)| it.iter().any(is_open)).unwrap_or(&self.kernels[0]);
        let loops = &self.nest.groups[*group].loops;
        let units = loops.iter().copied().filter(|&id| streams.iter().any(|stream| stream.may_be_unit(id)));
        let mut units = units.map(|id| UnitLoops::of(id, self.nest)).collect_vec();
        if let [of_loads, of_stores] = loops[..]
            && streams.iter().any(|stream| stream.written && !stream.stride(of_stores).is_zero())
            && streams.iter().any(|stream| !stream.written && stream.may_be_unit(of_loads))
        {
            units.push(UnitLoops { of_stores, of_loads, alike: LoopSet::NONE });
        }
        let goal = |unit| Goal { unit, ..Goal::default() };
        if units.is_empty() { vec![goal(None)] } else { units.into_iter().map(Some).map(goal).collect() }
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
        let own = candidate
            .worth
            .usual_least
            .iter()
            .filter(|(loops, _)| matches!(loops[..], [other] if size(other) == size(id)));
        own.map(|(_, trips)| *trips).max().unwrap_or(1)
    }

    /// Seeded random schedules, if the options ask for them.
    fn random(&self) -> impl Iterator<Item = Candidate> {
        let mut rng = fastrand::Rng::with_seed(self.options.seed.unwrap_or(0) ^ (self.nest.types.len() as u64) << 32);
        let tries = if self.options.seed.is_some() && rng.u8(..4) > 0 { RANDOM_TRIES } else { 0 };
        let schedules = (0..tries).filter_map(move |_| schedule::random::schedule(self.nest, &mut rng));
        schedules.map(move |(schedule, _)| {
            Candidate::of("random", schedule, Goal::default(), Worth { gain: 1.0, ..Worth::default() })
        })
    }
}

/// Whether a group walks memory badly, waits for its own results, uses its operands again, gathers, or repeats slow work.
fn may_gain(nest: &Nest, target: &Target, group: usize, streams: &[Stream]) -> bool {
    let (loops, statements) = (&nest.groups[group].loops, &nest.groups[group].statements);
    let is_updated = |stream: &Stream| stream.written && loops.iter().any(|&id| stream.stride(id).is_zero());
    let reuses = || streams.iter().any(is_updated) && streams.iter().any(|stream| !stream.written);
    let gathers = || streams::gathers_by_one_table(nest, loops, streams);
    let is_small = statements.len() <= LONG_BODY && nest.statements().nth(LARGE_NEST).is_none();
    let repeats =
        || loops.iter().any(|&id| !tabulating::kept(nest, target, group, id, loops[loops.len() - 1]).is_empty());
    streams.iter().any(Stream::is_known)
        && (streams::worst_stream(loops, streams).is_some()
            || repeats()
            || is_small && (carries(nest, statements, loops[loops.len() - 1]) || reuses() || gathers()))
}
