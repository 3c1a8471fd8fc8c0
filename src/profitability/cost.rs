//! The one cost model: the cycles that a finished schedule takes at given sizes.

use super::compute::{self, Setting, counter_of};
use super::iteration::Body;
use super::memory::{self, Caches, Dimension, Extents, Walk};
use super::sizes::{Scenario, Sizes};
use super::streams::streams;
use super::stride::Stride;
use crate::model::{Ancestor, Array, Band, LoopId, Placed, Poly, Schedule, bands};
use crate::solver::domain;
use itertools::Itertools;
use smallvec::SmallVec;

/// The share of the shorter of computing and waiting for memory that the longer does not hide.
const EXPOSED: f64 = 0.3;
/// The misses of neighbouring iterations overlap fully up to so many cycles each, and from there less and less.
const OVERLAPPED: f64 = 3.0;
const MOST_STALL: f64 = 5.0;
/// Cycles for a pass through a loop that is not innermost.
const OUTER_ITERATION: f64 = 2.0;
/// The iterations at the ends of a loop take so much longer, since each works out its own bounds.
const PEELED: f64 = 2.5;
/// The alignment of a run-time pitch that has conflicts.
const CONFLICTING: f64 = 2048.0;

pub struct Model {
    caches: Caches,
    leaves: Vec<LeafModel>,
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
    /// Whether it runs in the iterations that are set apart at the ends of a loop.
    is_peeled: bool,
    body: Body,
    /// A stride of zero bytes stands for a pitch that follows from the sizes.
    walks: Vec<Walk>,
}

impl Model {
    pub fn new(setting: &Setting, sizes: &Sizes, schedule: &Schedule) -> Self {
        let (groups, leaves) = (&schedule.groups(setting.nest), schedule.leaves());
        let setting = &Setting { groups, ..*setting };
        let in_loops = (0..leaves.len()).filter(|&at| leaves[at].bands().next().is_some());
        Self {
            caches: memory::caches(setting.target, setting.vectors.bytes),
            leaves: in_loops.map(|at| LeafModel::new(setting, sizes, &leaves[at], &leaves[..at])).collect(),
        }
    }

    /// Whether LLVM will make vectors of an innermost loop.
    pub fn is_vectorized(&self) -> bool {
        self.leaves.iter().any(|leaf| leaf.body.vector.is_some())
    }

    /// The cycles of the groups that pass the test.
    pub fn cycles(&self, scenario: &Scenario, counts: impl Fn(usize) -> bool) -> f64 {
        self.leaves.iter().filter(|leaf| counts(leaf.group)).map(|leaf| leaf.cycles(&self.caches, scenario)).sum()
    }
}

impl LeafModel {
    fn new(setting: &Setting, sizes: &Sizes, placed: &Placed, earlier: &[Placed]) -> Self {
        let (nest, loops) = (setting.nest, setting.groups[placed.leaf.group].loops.clone());
        let index = |id: LoopId| loops.iter().position(|&other| other == id);
        let counter = |band: &Band| counter_of(nest, placed, band).and_then(index);
        let choices = placed.path.iter().filter_map(|ancestor| {
            let Ancestor::Choice(choice, side) = ancestor else { return None };
            let mentions = |band: &Band, test: &Poly| domain::slope(test, nest.symbols.counter(band.var));
            let cut = choice.when.tests().iter().flat_map(|test| {
                let strips = placed.bands().filter(|band| band.step > 1 && mentions(band, test) != 0);
                // A bound that moves with a loop inside the strip takes up to a strip's length from that loop.
                match (placed.bands().rfind(|band| mentions(band, test) != 0), strips.map(|strip| strip.step).max()) {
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
        let statements = || placed.leaf.statements(setting.groups).map(|(_, statement)| statement);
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
                Walk {
                    bytes: stream.access.bytes.into(),
                    written: stream.written,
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
            (!dimensions.is_empty()).then_some(Walk { bytes, written, dimensions, fetched_at })
        });
        Self {
            group: placed.leaf.group,
            follows: loops
                .iter()
                .map(|id| sizes.lengths[id.index()].follows.and_then(|(outer, slope)| Some((index(outer)?, slope))))
                .collect(),
            levels: placed.bands().map(|band| (counter(band), band.step as f64)).collect(),
            rolled: placed.bands().collect_vec().iter().rposition(|band| band.is_rolled()).map_or(1, |at| at + 1),
            body: compute::body(setting, placed, choices.iter().any(|(side, _)| !side)),
            walks: in_memory.chain(in_buffers).collect(),
            choices,
            is_peeled: placed
                .path
                .iter()
                .tuple_windows()
                .any(|pair| matches!(pair, (Ancestor::Loop(band), Ancestor::Choice(_, false)) if band.step == 1)),
            loops,
        }
    }

    fn depth(&self, counter: usize) -> Option<usize> {
        self.levels.iter().rposition(|&(own, _)| own == Some(counter))
    }

    /// The values that each counter takes, in this leaf's order.
    fn extents(&self, scenario: &Scenario) -> Extents {
        let mut extents: Extents = self.loops.iter().map(|id| scenario.trips[id.index()]).collect();
        for (inner, &follows) in self.follows.iter().enumerate() {
            if let Some((outer, slope)) = follows.filter(|&(outer, _)| self.depth(outer) > self.depth(inner)) {
                let short = extents[outer].min(extents[inner] / slope).max(1.0);
                (extents[inner], extents[outer]) = (extents[inner] * extents[outer] / short, short);
            }
        }
        extents
    }

    fn cycles(&self, caches: &Caches, scenario: &Scenario) -> f64 {
        let whole = self.extents(scenario);
        let share = |(side, strips): &(bool, Vec<(usize, f64)>)| {
            let filled = |&(counter, step): &(usize, f64)| {
                if whole[counter] < step { 0.0 } else { 1.0 - (step - 1.0) / 2.0 / whole[counter].max(step) }
            };
            let yes: f64 = strips.iter().map(filled).product();
            if *side { yes } else { 1.0 - yes }
        };
        let share: f64 = self.choices.iter().map(share).product();
        if share == 0.0 {
            return 0.0;
        }
        let (mut extents, mut count) = (whole.clone(), 1.0);
        let (mut levels, mut passes) = (SmallVec::<[Extents; 12]>::new(), SmallVec::<[f64; 12]>::new());
        for level in self.levels.iter().map(Some).chain([None]) {
            let mut reach = extents.clone();
            for (inner, &follows) in self.follows.iter().enumerate() {
                match follows {
                    Some((outer, slope)) if self.depth(outer) > self.depth(inner) => {
                        let all = scenario.trips[self.loops[outer].index()];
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
        let starts = passes[self.rolled - 1];
        let computing =
            starts * self.body.cycles(count / starts) + OUTER_ITERATION * passes[self.rolled.saturating_sub(2)];
        let walks: SmallVec<[Walk; 8]> = self.walks.iter().map(|walk| sized(walk, &levels[0], scenario)).collect();
        let stall = (computing / count / OVERLAPPED).clamp(1.0, MOST_STALL);
        let waiting = memory::cycles(caches, &walks, &levels, &passes, stall);
        let share = if self.is_peeled { share * PEELED } else { share };
        share * (computing.max(waiting) + EXPOSED * computing.min(waiting))
    }
}

/// A walk whose open pitches are those of an array that the nest covers in full.
fn sized(walk: &Walk, extents: &Extents, scenario: &Scenario) -> Walk {
    let (mut dimensions, mut span) = (walk.dimensions.clone(), walk.bytes);
    for (at, dimension) in dimensions.iter_mut().enumerate() {
        if dimension.bytes < 0.0 {
            dimension.bytes = span.min(1024.0);
        } else if dimension.bytes == 0.0 {
            // With nothing finer, it is a column of an array of unknown width.
            dimension.bytes = if at == 0 { 4096.0 } else { span };
            let is_round = scenario.has_conflicts && dimension.alignment > 16.0;
            dimension.alignment = if is_round { CONFLICTING.min(dimension.bytes) } else { 0.0 };
        }
        span += dimension.bytes * (extents[dimension.counter].min(dimension.most) - 1.0);
    }
    Walk { dimensions, ..*walk }
}
