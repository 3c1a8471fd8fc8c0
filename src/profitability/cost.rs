//! The one cost model: counts what a finished schedule does at given sizes.

use super::features::{Counts, Feature::*};
use super::guards::GuardModel;
use super::memory::{self, Caches, Dimension, Extents, PAGE, Walk};
use super::passes::Body;
use super::sizes::{Pitches, Scenario, Sizes, Way};
use super::steps::{Setting, counter_of};
use super::streams::streams;
use super::stride::Stride;
use crate::model::{Ancestor, Array, Band, Choice, Condition, Flag, LoopId, Placed, Poly, Schedule, bands};
use crate::solver::domain;
use itertools::Itertools;
use smallvec::SmallVec;

/// A processor learns a pattern of no more branches than these, if it comes again.
const LEARNT_BRANCHES: f64 = 3e4;
/// With so many instructions between them, misses no longer overlap at all.
const STALLING_INSTRUCTIONS: f64 = 64.0;
/// The instructions for each cycle of a call.
const WIDTH: f64 = 4.0;
/// To find runs of flags takes so many times as long as to count them.
const SCANS: f64 = 3.0;

pub struct Model {
    caches: Caches,
    leaves: Vec<LeafModel>,
    /// The original has none.
    guard: Option<GuardModel>,
}

struct LeafModel {
    group: usize,
    loops: Vec<LoopId>,
    /// For each of those, the one that it follows, as in a band or a tile.
    follows: Vec<Option<(usize, f64)>>,
    /// Each enclosing loop's counter and step, and how many of them are rolled.
    levels: Vec<(Option<usize>, f64)>,
    rolled: usize,
    /// For each enclosing choice: the side, and the strips that must be whole.
    choices: Vec<(bool, Vec<(usize, f64)>)>,
    /// The way through a count of flags that it belongs to.
    way: Option<Way>,
    /// Whether the length of its innermost loop varies.
    is_uneven: bool,
    body: Body,
    /// A stride of zero bytes stands for a pitch that follows from the sizes.
    walks: Vec<Walk>,
}

impl Model {
    pub fn new(setting: &Setting, sizes: &Sizes, schedule: &Schedule) -> Self {
        let (groups, leaves) = (&schedule.groups(setting.nest), schedule.leaves());
        let setting = &Setting { groups, ..*setting };
        let in_loops = (0..leaves.len()).filter(|&at| leaves[at].bands().next().is_some());
        let models = |at: usize| {
            let model = |setting, way| LeafModel::new(setting, sizes, &leaves[at], &leaves[..at], way);
            match counted_flags(&leaves[at]) {
                None => vec![model(setting, None)],
                Some((_, false)) => vec![model(setting, Some(Way::Written))],
                Some((flags, true)) => {
                    let mut groups = setting.groups.to_vec();
                    let statements = groups.iter_mut().flat_map(|group| &mut group.statements);
                    statements.for_each(|it| it.predicate.flags.retain(|flag| !flags.contains(flag)));
                    let in_runs = LeafModel::new(
                        &Setting { groups: &groups, ..*setting },
                        sizes,
                        &leaves[at],
                        &leaves[..at],
                        Some(Way::Runs),
                    );
                    vec![model(setting, Some(Way::Masked)), in_runs]
                }
            }
        };
        Self {
            caches: Caches::of(setting.target),
            guard: (!setting.is_original).then(|| GuardModel::new(setting, &leaves)),
            leaves: in_loops.flat_map(models).collect(),
        }
    }

    /// Whether LLVM will make vectors of an innermost loop.
    pub fn is_vectorized(&self) -> bool {
        self.leaves.iter().any(|leaf| leaf.body.vector.is_some())
    }

    /// Whether a group has been cut up or written out, so that no further recipe applies to it.
    pub fn has_settled(&self, group: usize) -> bool {
        let leaves = self.leaves.iter().filter(|leaf| leaf.group == group);
        leaves.at_most_one().map_or(true, |leaf| leaf.is_some_and(|leaf| leaf.rolled < leaf.levels.len()))
    }

    /// Whether the time depends on how often conditions on data hold.
    pub fn has_conditions(&self) -> bool {
        self.leaves.iter().any(|leaf| leaf.body.has_conditions())
    }

    /// Whether it counts flags to choose between two orders.
    pub fn counts_flags(&self) -> bool {
        self.leaves.iter().any(|leaf| leaf.way.is_some())
    }

    /// Whether the time depends on how rows fall into the sets of the caches.
    pub fn crosses_rows(&self) -> bool {
        self.leaves.iter().any(LeafModel::crosses_rows)
    }

    /// The cycles of the groups that `picks` lets through. The guard has no group.
    pub fn cycles(&self, scenario: &Scenario, margin: f64, picks: impl Fn(Option<usize>) -> bool) -> f64 {
        let is_written = self.guard.is_none() || scenario.way() == Way::Written && self.counts_flags();
        self.counts(scenario, picks).map(|counts| counts.cycles(is_written, margin)).sum()
    }

    /// What each of their leaves does, and then what the guard does.
    pub fn counts(&self, scenario: &Scenario, picks: impl Fn(Option<usize>) -> bool) -> impl Iterator<Item = Counts> {
        let guard = self.guard.as_ref().filter(|_| picks(None)).map(|guard| guard.counts(scenario));
        let leaves = self.leaves.iter().filter(move |leaf| picks(Some(leaf.group)));
        leaves.filter_map(|leaf| leaf.counts(self.caches, scenario)).chain(guard)
    }
}

/// The flags that a choice around a leaf counts, and the leaf's side of it.
fn counted_flags<'s>(placed: &Placed<'s>) -> Option<(&'s [Flag], bool)> {
    placed.path.iter().find_map(|ancestor| match ancestor {
        Ancestor::Choice(Choice { when: Condition::Mostly(flags, _), .. }, side) => Some((&flags[..], *side)),
        _ => None,
    })
}

impl LeafModel {
    fn new(setting: &Setting, sizes: &Sizes, placed: &Placed, earlier: &[Placed], way: Option<Way>) -> Self {
        let (nest, loops) = (setting.nest, setting.groups[placed.leaf.group].loops.clone());
        let index = |id: LoopId| loops.iter().position(|&other| other == id);
        let counter = |band: &Band| counter_of(nest, placed, band).and_then(index);
        let choices = placed.path.iter().filter_map(|ancestor| {
            let Ancestor::Choice(choice, side) = ancestor else { return None };
            (!matches!(choice.when, Condition::Mostly(..))).then_some(())?;
            let mentions = |band: &Band, test: &Poly| domain::slope(test, nest.symbols.counter(band.var));
            let cut = choice.when.tests().iter().flat_map(|test| {
                let strips = placed.bands().filter(|band| band.step > 1 && mentions(band, test) != 0);
                // A bound that moves with a loop inside the strip takes up to a strip's length from that loop.
                match (placed.bands().rfind(|band| mentions(band, test) != 0), strips.map(|strip| strip.step).max()) {
                    // Only the first and the last strips meet the borders of a window.
                    (Some(last), Some(step))
                        if counter_of(nest, placed, last).is_some_and(|id| nest.windows.contains(id)) =>
                    {
                        placed.bands().find(|band| band.step == step).and_then(counter).map(|counter| (counter, step))
                    }
                    (Some(last), Some(step)) if last.step == 1 => counter(last).map(|counter| (counter, 2 * step - 1)),
                    (Some(last), Some(_)) if mentions(last, test) < 0 => {
                        counter(last).map(|counter| (counter, last.step))
                    }
                    _ => None,
                }
            });
            Some((*side, cut.unique().map(|(counter, step)| (counter, step as f64)).collect_vec()))
        });
        let choices = choices.collect_vec();
        // Where flags seldom hold, a copy that counts them runs the loops as they were written.
        let setting = &Setting { is_original: setting.is_original || way == Some(Way::Written), ..*setting };
        let statements = || placed.leaf.statements(setting.groups).map(|(_, statement)| statement);
        let is_conditional = |source| {
            let always = setting.groups[placed.leaf.group].predicate().flags;
            statements().any(|it| it.source == source && it.predicate.flags.iter().any(|flag| !always.contains(flag)))
        };
        let in_memory =
            streams(nest, &loops, statements()).into_iter().filter(|stream| stream.is_known()).map(|stream| {
                let moving = loops.iter().enumerate().filter(|(_, id)| !stream.stride(**id).is_zero());
                let dimension = |(counter, &id): (usize, &LoopId)| {
                    let bytes = stream.step(id, setting.unit).unwrap_or(0);
                    // Rows from an allocator lie at odd distances.
                    let alignment =
                        if *stream.stride(id) == Stride::Row { 16 } else { 1 << (bytes | 4096).trailing_zeros() };
                    Dimension { counter, bytes: bytes as f64, alignment: alignment.into(), most: f64::INFINITY }
                };
                let rank = |&(_, &id): &(usize, &LoopId)| {
                    stream.step(id, setting.unit).map_or(stream.stride(id).size(), |bytes| (0, bytes))
                };
                let is_fetched = |other: &&Placed| {
                    let mut accesses =
                        other.leaf.statements(setting.groups).flat_map(|(_, statement)| statement.accesses());
                    !other.excludes(placed)
                        && accesses.any(|access| access.address.base == stream.access.address.base)
                        && setting.groups[other.leaf.group].loops.len() >= loops.len()
                };
                // A stride that is a product of two more sizes than the next finer one skips a dimension.
                let degrees = moving.clone().map(|(_, &id)| stream.stride(id).size().0).filter(|&it| it < usize::MAX);
                let has_unit = moving.clone().any(|(_, &id)| stream.step(id, setting.unit).is_some());
                let degrees = degrees.chain((!has_unit).then_some(0)).sorted();
                Walk {
                    is_slice: degrees.tuple_windows().any(|(finer, degree)| degree > finer + 1),
                    bytes: stream.access.bytes.into(),
                    written: stream.written,
                    share: f64::from(!setting.is_original || !is_conditional(stream.access.source)),
                    dimensions: moving.sorted_by_key(rank).map(dimension).collect(),
                    fetched_at: earlier
                        .iter()
                        .filter(is_fetched)
                        .map(|other| bands(other.shared(placed)).count())
                        .max(),
                }
            });
        let in_buffers = placed.leaf.arrays(setting.groups, &nest.symbols).into_iter().filter_map(|array| {
            let (bytes, (depth, buffer)) = (f64::from(nest.type_of(nest.like(array)).bytes), placed.buffer(array)?);
            let axes = buffer.axes.iter().rev().filter_map(|&axis| placed.bands().find(|band| band.var == axis));
            let dimension = |band: &Band| {
                Some(Dimension { counter: counter(band)?, bytes, alignment: 0.0, most: band.step as f64 })
            };
            let written = matches!(array, Array::Scalar(_)) || !placed.leaf.exports.is_empty();
            let fetched_at = Some(bands(&placed.path[..depth]).count());
            // Its pitches are worked out from the extents, since it has no gaps that matter.
            let dimensions: SmallVec<_> = axes
                .filter_map(dimension)
                .enumerate()
                .map(|(at, one)| Dimension { bytes: if at == 0 { bytes } else { -1.0 }, ..one })
                .collect();
            (!dimensions.is_empty()).then_some(Walk {
                bytes,
                written,
                share: 1.0,
                is_slice: false,
                dimensions,
                fetched_at,
            })
        });
        Self {
            group: placed.leaf.group,
            follows: loops
                .iter()
                .map(|id| sizes.lengths[id.index()].follows.and_then(|(outer, slope)| Some((index(outer)?, slope))))
                .collect(),
            levels: placed.bands().map(|band| (counter(band), band.step as f64)).collect(),
            rolled: placed.bands().collect_vec().iter().rposition(|band| band.is_rolled()).map_or(1, |at| at + 1),
            body: Body::new(setting, placed, choices.iter().any(|(side, _)| !side)),
            walks: in_memory.chain(in_buffers).collect(),
            choices,
            way,
            is_uneven: loops.iter().any(|id| sizes.lengths[id.index()].is_slanted()),
            loops,
        }
    }

    fn depth(&self, counter: usize) -> Option<usize> {
        self.levels.iter().rposition(|&(own, _)| own == Some(counter))
    }

    /// The values that each counter takes, in this leaf's order.
    fn extents(&self, scenario: &Scenario) -> Extents {
        let mut extents: Extents = self.loops.iter().map(|id| scenario.trips[id.index()].max(1.0)).collect();
        for (inner, &follows) in self.follows.iter().enumerate() {
            if let Some((outer, slope)) = follows.filter(|&(outer, _)| self.depth(outer) > self.depth(inner)) {
                let short = extents[outer].min(extents[inner] / slope).max(1.0);
                (extents[inner], extents[outer]) = (extents[inner] * extents[outer] / short, short);
            }
        }
        extents
    }

    /// Fails if it does not run.
    fn counts(&self, caches: Caches, scenario: &Scenario) -> Option<Counts> {
        let whole = self.extents(scenario);
        let share = |(side, strips): &(bool, Vec<(usize, f64)>)| {
            let filled = |&(counter, step): &(usize, f64)| {
                if whole[counter] < step { 0.0 } else { 1.0 - (step - 1.0) / 2.0 / whole[counter].max(step) }
            };
            let yes: f64 = strips.iter().map(filled).product();
            if *side { yes } else { 1.0 - yes }
        };
        let entered = self.loops.iter().map(|id| scenario.trips[id.index()].min(1.0));
        let share: f64 = self.choices.iter().map(share).chain(entered).product();
        (share > 0.0 && self.way.is_none_or(|way| way == scenario.way())).then_some(())?;
        let (mut extents, mut count) = (Extents::from_slice(&whole), 1.0);
        let (mut levels, mut passes) = (SmallVec::<[Extents; 12]>::new(), SmallVec::<[f64; 12]>::new());
        for level in self.levels.iter().map(Some).chain([None]) {
            let mut reach = Extents::from_slice(&extents);
            for (inner, &follows) in self.follows.iter().enumerate() {
                match follows {
                    Some((outer, slope)) if self.depth(outer) > self.depth(inner) => {
                        let all = scenario.trips[self.loops[outer].index()].max(1.0);
                        reach[outer] = all.min(reach[outer] + (extents[inner] - 1.0) / slope);
                    }
                    Some((outer, slope)) => reach[inner] += slope * (extents[outer] - 1.0),
                    None => {}
                }
            }
            levels.push(reach);
            passes.push(count);
            if let Some(&(Some(counter), step)) = level {
                count *= (extents[counter] / step).max(1.0);
                extents[counter] = extents[counter].min(step);
            }
        }
        let (starts, is_edge) = (passes[self.rolled - 1], self.choices.iter().any(|(side, _)| !side));
        // A vector that the domain cuts takes as long as a whole one.
        let padding = self.body.tile.filter(|_| is_edge).map_or(1.0, |lanes| {
            let along = self.loops.iter().position(|&id| id == lanes.along).map_or(1.0, |at| whole[at]);
            if along < lanes.count { 1.0 } else { 1.0 + 0.5 * lanes.count / (share * along).max(lanes.count / 2.0) }
        });
        let mut counts = Counts::default();
        counts.add_all(&self.body.pass(passes[self.rolled] / starts, scenario.density), starts * padding);
        counts.add(UnevenEnds, if self.is_uneven && !self.body.is_outer { starts } else { 0.0 });
        counts.add(Edges, if is_edge { counts[Instructions] } else { 0.0 });
        counts.add(UnevenEdges, if self.is_uneven { counts[Edges] } else { 0.0 });
        counts.add(
            UnevenTiles,
            if self.is_uneven && self.body.tile.is_some() { counts[HeldMoves] + starts } else { 0.0 },
        );
        for (&(_, step), (&outer, &iterations)) in self.levels.iter().zip(passes[..self.rolled].iter().tuple_windows())
        {
            counts.add(OuterStarts, if self.body.is_outer { 0.0 } else { outer });
            counts.add(Strips, if step > 1.0 { iterations } else { 0.0 });
        }
        let walks: SmallVec<[Walk; 8]> = self.walks.iter().map(|walk| self.sized(walk, &levels[0], scenario)).collect();
        memory::add_misses(&mut counts, caches, &walks, &levels, &passes);
        let far_jumps = counts[L2Jumps] + counts[L3Jumps];
        counts.add(
            StalledJumps,
            far_jumps.min((counts[Instructions] + WIDTH * counts[SlowOperations]) / STALLING_INSTRUCTIONS),
        );

        // Where a run-time stride is one element, LLVM's version of the original for that case may run in vectors.
        let is_unit = |(open, sized): (&Walk, &Walk)| {
            let mut both = open.dimensions.iter().zip(&sized.dimensions);
            both.any(|(open, it)| open.bytes == 0.0 && it.bytes == sized.bytes && it.counter + 1 == self.loops.len())
        };
        let share =
            if self.body.is_original && self.walks.iter().zip(&walks).any(is_unit) { share / 4.0 } else { share };
        let (mut all, is_uneven_tile) = (Counts::default(), f64::from(self.is_uneven && self.body.tile.is_some()));
        counts.add(UnevenStarts, is_uneven_tile * counts[OuterStarts]);
        all.add(UnevenLeaves, is_uneven_tile);
        all.add_all(&counts, if self.body.is_skipped { share * scenario.density } else { share });
        // Scattered columns share few lines, so the misses of a walk down them fall off more slowly than its work.
        for jumps in [L2Jumps, L3Jumps].into_iter().filter(|_| self.body.is_skipped) {
            let thinned = counts[jumps].min(scenario.density * counts[Loads]);
            all.add(jumps, share * (thinned - scenario.density * counts[jumps]).max(0.0));
        }
        all.add(Branches, if self.body.is_skipped { share * starts } else { 0.0 });
        all.add(Votes, self.way.map_or(0.0, |way| if way == Way::Runs { SCANS * starts } else { starts }));
        let pattern: f64 = self.body.flag_loops.iter().map(|id| scenario.trips[id.index()]).product();
        let chance = scenario.density.min(1.0 - scenario.density) * (pattern / LEARNT_BRANCHES).min(1.0);
        all.add(Mispredictions, chance * all[Branches]);
        Some(all)
    }

    /// A walk whose open pitches are those of an array that the nest covers in full.
    fn sized(&self, walk: &Walk, extents: &Extents, scenario: &Scenario) -> Walk {
        let (mut dimensions, mut span) = (SmallVec::<[Dimension; 4]>::from_slice(&walk.dimensions), walk.bytes);
        for (at, dimension) in dimensions.iter_mut().enumerate() {
            if dimension.bytes < 0.0 {
                dimension.bytes = span.min(1024.0);
            } else if dimension.bytes == 0.0 {
                // With nothing finer, it is a column of an array of unknown width.
                dimension.bytes = if at == 0 || walk.is_slice { span.max(PAGE) } else { span };
                dimension.alignment = match scenario.pitches {
                    _ if dimension.alignment <= 16.0 => 0.0,
                    Pitches::Odd => 0.0,
                    Pitches::Round => dimension.bytes.min(PAGE / 2.0),
                    Pitches::Dense => num_integer::gcd(dimension.bytes as u64, PAGE as u64) as f64,
                };
            }
            span += dimension.bytes * (extents[dimension.counter].min(dimension.most) - 1.0);
            // Of each row of a matrix, a band covers only its own width.
            let width = |other: &Dimension| {
                let mut pairs = [(dimension.counter, other.counter), (other.counter, dimension.counter)].into_iter();
                let (inner, _) = pairs.find(|&(inner, outer)| self.follows[inner] == Some((outer, 1.0)))?;
                Some(scenario.trips[self.loops[inner].index()])
            };
            dimension.most = walk.dimensions[at + 1..].iter().find_map(width).unwrap_or(dimension.most);
        }
        Walk { dimensions, share: walk.share.max(scenario.density), ..*walk }
    }

    /// Whether its innermost loop, or one that is written out, goes from row to row by a run-time pitch.
    fn crosses_rows(&self) -> bool {
        let inner = self.levels[self.rolled - 1..].iter().filter_map(|level| level.0).collect_vec();
        self.walks.iter().flat_map(|walk| &walk.dimensions).any(|it| it.bytes == 0.0 && inner.contains(&it.counter))
    }
}
