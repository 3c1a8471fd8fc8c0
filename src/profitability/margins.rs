//! The gain that a schedule must show to make up for what the model may have missed. It knows least of short loops, of
//! triangles and of conditions. The figures come from the search for slowdowns.

use super::candidates::carries;
use super::products::Product;
use super::recipes::{Core, Recipe};
use super::search::{Goal, Search};
use super::sizes::{Scenario, Sizes};
use super::streams::{Stream, worst_stream};
use crate::model::{Flag, Group, LoopId, LoopSet, Nest, Statement};

/// The gains asked of a swap of two loops and of anything more, and the iterations below which a swap is no safer.
const SWAP_MARGIN: f64 = 1.0;
const MARGIN: f64 = 1.4;
const SMALL_NEST: f64 = 4096.0;
/// A walk across rows mostly costs more than the model says. With no side below this, a tie goes to the swap.
const ROOMY_SIDE: f64 = 24.0;
const ROOMY_MARGIN: f64 = 0.9;
/// A packed product with no side below this runs at the speed of its arithmetic, which no other order exceeds.
const LARGE_PRODUCT: f64 = 128.0;
const PRODUCT_MARGIN: f64 = 1.1;
/// Below these mean trips, much of a triangle is left over beside the strips.
const SMALL_TRIANGLE: f64 = 64.0;
const TRIANGLE_MARGIN: f64 = 2.6;
/// More is asked where an inner loop is short: of a plain order, and of one that leaves iterations over beside its strips.
const SHORT_LOOP: f64 = 16.0;
const SHORT_MARGINS: [f64; 2] = [1.3, 1.8];
/// And so many times more where the new innermost loop fills no vector.
const TINY_LOOP: f64 = 4.0;
const TINY_FACTOR: f64 = 1.5;
/// More is asked where data decides whether an element is worked on. A small nest repeats its branches, which are learnt.
/// Numbers that are too wide for a register of their own, such as x87's, are as hard to judge. So are divisions of
/// integers, which take five times as long on some processors as on others.
const MASKED_MARGIN: f64 = 2.6;
const SLOW_OPERATION: f64 = 8.0;
const DIVISION: f64 = 3.0;
const LEARNT_NEST: f64 = 1.2e5;
/// Where data decides that whole columns are skipped, the original may do next to nothing. A copy is then only safe
/// with so many iterations that they miss the caches, and with no side below this.
const SPARSE_NEST: f64 = 2e5;
const SPARSE_SIDE: f64 = 48.0;
/// What is asked instead of a smaller one whose sizes are constant.
const SPARSE_MARGIN: f64 = 1.8;
/// Up to so many elements, loads down the columns find their lines in the cache, and strips only scatter the stores.
const CACHED_TRANSPOSITION: f64 = 1.3e5;
/// Only AVX-512 can leave lanes of bytes or 16-bit numbers out, so a cut tile of them takes as long as many whole ones.
const NARROW_LANES: i128 = 16;
const NARROW_TILES: i128 = 6;
/// Chains of fewer links overlap by themselves. And rows side by side gather narrow numbers one by one.
const SHORT_CHAIN: f64 = 64.0;
const CHAIN_MARGIN: f64 = 1.6;
/// The copy for what a packed product turns away gets the thin shapes.
const THIN_MARGIN: f64 = 1.3;

pub struct Margins<'m> {
    sizes: &'m Sizes,
    loops: &'m [LoopId],
    is_wasteful: bool,
    /// Whether strips gain little while a transposition fits the cache: its stores are in order and never come back to
    /// an element, or it has more rows to load from than there are registers.
    crosses_cheaply: bool,
    /// Whether the written innermost loop jumps through memory, and whether it waits for its own results.
    jumps: bool,
    waits: bool,
    /// The loops whose iterations wait for each other.
    chains: LoopSet,
    has_narrow_loads: bool,
    is_tiled: bool,
    is_slanted: bool,
    is_masked: bool,
    /// Whether data decides if a division or the like is made. Vectors make it for all lanes, however seldom that is.
    masks_slow_work: bool,
    skips_columns: bool,
    is_thin: bool,
    has_odd_work: bool,
    masks_narrow_lanes: bool,
}

/// What a recipe is up against at given sizes.
#[derive(Clone, Copy)]
struct Shape {
    /// The fewest trips of a loop whose length counts, and infinite if all those are constant.
    shortest: f64,
    iterations: f64,
    /// Whether more than two loops have open lengths.
    is_deep: bool,
    /// Whether columns are skipped, and the recipe tests that more often than the original.
    is_sparse: bool,
}

fn is_own(group: &Group, flag: &Flag) -> bool {
    group.statements.iter().any(|statement| statement.value == flag.0)
}

/// Whether data decides, further out, if the group's innermost loop runs.
fn skips_columns(nest: &Nest, group: &Group) -> bool {
    group.predicate().flags.iter().any(|flag| !is_own(group, flag) && nest.statement(flag.0).is_some())
}

impl<'m> Margins<'m> {
    pub fn new(search: &'m Search, group: &'m Group, streams: &[Stream], goal: Goal) -> Self {
        let Search { nest, target, sizes, .. } = search;
        let is_odd = |one: &Statement| {
            let (ty, operation) = (nest.type_of(one.like), target.operations.get(&one.source));
            ty.bytes > 8
                && (one.scalar().is_some() || operation.is_some_and(|it| it.is_float && it.vector_interval.is_none()))
                || operation.is_some_and(|it| !it.is_float && it.interval >= SLOW_OPERATION)
        };
        let worst = worst_stream(&group.loops, streams);
        let accesses = group.statements.iter().filter(|statement| !statement.accesses().is_empty());
        let is_matrix = |stream: &&Stream| stream.strides.iter().all(|(_, by)| !by.is_zero());
        let matrices = streams.iter().filter(|stream| !stream.written).filter(is_matrix);
        let lengths = || group.loops.iter().map(|id| sizes.lengths[id.index()]);
        Self {
            sizes,
            loops: &group.loops,
            has_odd_work: group.statements.iter().any(is_odd),
            masks_narrow_lanes: goal.wider.unwrap_or(target.vectors).bytes == 64,
            is_thin: goal.is_fallback && goal.short.is_none(),
            is_wasteful: worst.is_some(),
            crosses_cheaply: (worst.is_none_or(|(stream, _)| !stream.written) || matrices.count() > 1)
                && !streams.iter().any(|stream| stream.written && !is_matrix(&stream)),
            jumps: worst.is_some_and(|(_, id)| Some(&id) == group.loops.last()),
            has_narrow_loads: streams.iter().any(|stream| !stream.written && stream.access.bytes < 4),
            waits: group.loops.last().is_some_and(|&inner| carries(nest, &group.statements, inner)),
            chains: LoopSet::of(group.loops.iter().copied().filter(|&id| carries(nest, &group.statements, id))),
            is_tiled: lengths().any(|length| length.tiles.is_some()),
            is_slanted: lengths().any(|length| length.size.is_some() && length.factor < 1.0),
            is_masked: accesses.flat_map(|statement| &statement.predicate.flags).any(|flag| is_own(group, flag)),
            masks_slow_work: group.statements.iter().any(|statement| {
                let is_slow = target.operations.get(&statement.source).is_some_and(|it| it.interval >= DIVISION);
                is_slow && statement.predicate.flags.iter().any(|flag| is_own(group, flag))
            }),
            skips_columns: skips_columns(nest, group),
        }
    }

    /// The trips of a loop, unless they are constant.
    fn open(&self, id: LoopId, scenario: &Scenario) -> Option<f64> {
        self.sizes.lengths[id.index()].size.map(|_| scenario.trips[id.index()])
    }

    /// Whether all that a recipe gains is to overlap the chains along rows that are in order.
    fn goes_across_rows(&self, recipe: &Recipe) -> bool {
        self.waits && !self.jumps && matches!(recipe.core, Core::Jam { .. } | Core::Tile { across: None, .. })
    }

    fn has_short_chains(&self, scenario: &Scenario) -> bool {
        self.open(self.loops[self.loops.len() - 1], scenario).is_some_and(|trips| trips < SHORT_CHAIN)
    }

    fn shape(&self, recipe: &Recipe, scenario: &Scenario) -> Shape {
        let loops = self.loops;
        let open = |&id: &LoopId| self.open(id, scenario).filter(|_| !recipe.taps.contains(id));
        // What a short loop further out costs is well known: the loops inside it only start more often.
        let (inner, written) = (recipe.order[loops.len() - 1], loops[loops.len() - 1]);
        let judged = match recipe.core {
            // The loops over the taps and channels of a convolution may be short, as long as none ends up innermost.
            _ if loops.len() > 4 => vec![inner],
            Core::Product(_) | Core::Tile { across: Some(_), .. } => loops.to_vec(),
            _ if self.is_slanted || self.skips_columns => loops.to_vec(),
            Core::Jam { id, .. } | Core::Tile { along: id, .. } => vec![inner, written, id],
            Core::Plain | Core::Unrolled => vec![inner, written],
        };
        Shape {
            shortest: judged.iter().filter_map(open).fold(f64::INFINITY, f64::min),
            iterations: loops.iter().map(|id| scenario.trips[id.index()]).product(),
            is_deep: loops.iter().filter_map(open).count() > 2,
            is_sparse: self.skips_columns && (recipe.order != loops || !recipe.strips.is_empty()),
        }
    }

    /// Whether no gain that the model could show is to be trusted.
    fn rules_out(&self, recipe: &Recipe, scenario: &Scenario, shape: Shape) -> bool {
        let (loops, Shape { shortest, iterations, is_sparse, .. }) = (self.loops, shape);
        let is_shorter = |id: LoopId, length: i128| self.open(id, scenario).is_some_and(|trips| trips < length as f64);
        let is_cut_badly = match recipe.core {
            Core::Tile { along, tile, .. } | Core::Product(Product { along, tile, .. })
                if !self.masks_narrow_lanes && tile.lanes >= NARROW_LANES =>
            {
                is_shorter(along, tile.lanes * tile.vectors * NARROW_TILES)
            }
            Core::Tile { along, across: Some(across), tile } if is_shorter(across, tile.rows) && loops.len() <= 4 => {
                is_shorter(along, tile.lanes * tile.vectors)
            }
            Core::Tile { along, tile, .. } | Core::Product(Product { along, tile, .. }) => {
                is_shorter(along, tile.lanes.min(TINY_LOOP as i128))
                    || self.has_narrow_loads && is_shorter(along, tile.lanes * tile.vectors)
            }
            Core::Jam { .. } | Core::Plain | Core::Unrolled => false,
        };
        let is_below = |least: f64, side: f64| shortest.is_finite() && (iterations < least || shortest < side);
        let is_transposition = matches!(recipe.core, Core::Unrolled) && !recipe.embeds && loops.len() == 2;
        is_cut_badly
            || self.is_slanted && shortest < TINY_LOOP
            || is_transposition && self.crosses_cheaply && !scenario.has_conflicts && iterations < CACHED_TRANSPOSITION
            || is_sparse && is_below(SPARSE_NEST * if self.has_narrow_loads { 4.0 } else { 1.0 }, SPARSE_SIDE)
            || is_sparse && self.has_narrow_loads && !self.masks_narrow_lanes
            || self.masks_slow_work && is_below(LEARNT_NEST, ROOMY_SIDE)
            // The author's tiles already fit the cache, and the model cannot tell which way through them is the better.
            || self.is_tiled && recipe.is_scalar && !self.waits
    }

    pub fn of(&self, recipe: &Recipe, scenario: &Scenario) -> f64 {
        let (loops, shape) = (self.loops, self.shape(recipe, scenario));
        if self.rules_out(recipe, scenario, shape) {
            return f64::INFINITY;
        }
        let (Shape { shortest, iterations, is_deep, is_sparse }, is_reordered) = (shape, recipe.order != loops);
        let is_simple = match recipe.core {
            Core::Plain | Core::Jam { lag: 0, .. } => loops.len() == 2 && !recipe.is_scalar && is_reordered,
            _ => false,
        };
        let is_roomy = self.is_wasteful && shortest >= ROOMY_SIDE && iterations >= SMALL_NEST;
        let own = match () {
            () if is_sparse && iterations < SPARSE_NEST => SPARSE_MARGIN,
            () if self.is_slanted && shortest < SMALL_TRIANGLE && !is_simple => TRIANGLE_MARGIN,
            () if is_roomy && (is_simple || !is_deep && is_reordered) => ROOMY_MARGIN,
            () if is_simple => SWAP_MARGIN,
            () if matches!(recipe.core, Core::Product(_)) && shortest >= LARGE_PRODUCT => PRODUCT_MARGIN,
            () => MARGIN,
        };
        let is_plain = matches!(recipe.core, Core::Plain | Core::Tile { across: None, .. }) && !recipe.is_scalar;
        let inner = recipe.order[loops.len() - 1];
        let is_tiny = self.open(inner, scenario).is_some_and(|trips| trips < TINY_LOOP) && !recipe.taps.contains(inner);
        let has_leftovers = !is_plain && (is_tiny || !is_simple);
        let short = if shortest < SHORT_LOOP { SHORT_MARGINS[usize::from(has_leftovers)] } else { 0.0 };
        let short = if is_tiny { short * TINY_FACTOR } else { short };
        let small = if iterations < SMALL_NEST { MARGIN } else { 0.0 };
        let masked = if self.is_masked && !(is_roomy && iterations >= LEARNT_NEST) || self.has_odd_work {
            MASKED_MARGIN
        } else {
            1.0
        };
        let is_doubtful = self.has_short_chains(scenario) || self.has_narrow_loads;
        let is_tile = matches!(recipe.core, Core::Tile { .. } | Core::Product(_));
        let starts_to_wait = !self.waits && !is_tile && self.chains.contains(inner);
        let chain = if self.goes_across_rows(recipe) && is_doubtful || starts_to_wait { CHAIN_MARGIN } else { 1.0 };
        (own * chain).max(short).max(small) * masked * if self.is_thin { THIN_MARGIN } else { 1.0 }
    }
}
