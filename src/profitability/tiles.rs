//! Lists the recipes that keep a tile of a group's results in registers.

use super::Vectors;
use super::candidates::{carries, is_strided};
use super::comparison::Goal;
use super::offers::Candidate;
use super::products::Product;
use super::recipes::{Core, Recipe, ScheduleBuilder};
use super::search::{LONG_BODY, Search};
use super::streams::{Stream, taps};
use crate::model::{Action, Ancestor, Leaf, LoopId, LoopSet, Mode, Placed, Schedule, Statement};
use crate::schedule::Tile;
use itertools::{Itertools, iproduct};

/// The most instructions in a tile that is written out, and in one that only stands in for a copy with AVX2.
const TILE_INSTRUCTIONS: i128 = 120;
const STAND_IN_INSTRUCTIONS: i128 = 40;
/// The rows that go side by side into the lanes. More would evict each other where their pitch is a power of two.
const GATHERED_ROWS: i128 = 8;

impl Candidate {
    /// Whether the checker has left the results of its tiles in registers, as the cost model took them to be.
    pub fn keeps_tiles(&self, judged: &Schedule) -> bool {
        let holds = |placed: &Placed| placed.bands().rfind(|band| band.is_rolled()).map(|band| !band.held.is_empty());
        let is_whole_tile = |placed: &Placed| {
            [Mode::Unrolled, Mode::Vector].into_iter().all(|mode| placed.bands().any(|band| band.mode == mode))
                && !placed.path.iter().any(|ancestor| matches!(ancestor, Ancestor::Choice(_, false)))
        };
        let is_kept = |(asked, judged): (Placed, Placed)| !is_whole_tile(&asked) || holds(&asked) == holds(&judged);
        !self.is_arithmetic || self.schedule.leaves().into_iter().zip(judged.leaves()).all(is_kept)
    }
}

impl Search<'_> {
    /// Tiles of results in registers, with and without packing.
    pub(super) fn tiles(
        &self,
        builder: &ScheduleBuilder,
        goal: Goal,
        streams: &[Stream],
        base: &Schedule,
    ) -> Vec<Recipe> {
        let (nest, written, vectors) = (self.nest, builder.loops(), goal.wider.unwrap_or(self.target.vectors));
        let (group, options) = (&nest.groups[builder.group], self.options);
        let always = group.predicate();
        let fits_vector = |statement: &Statement| {
            let operation = self.target.operations.get(&statement.source);
            // What touches no memory can run under a mask.
            let is_masked = statement.accesses().is_empty() && statement.predicate.tests == always.tests;
            (statement.predicate == always || is_masked)
                && nest.type_of(statement.like).is_element
                && !statement.has_data(&nest.symbols)
                && (!matches!(statement.action, Action::Compute(..))
                    || operation.is_some_and(|one| one.vector_interval.is_some()))
        };
        let is_free = |id: &LoopId| !nest.at(*id).has_pragmas && self.sizes.lengths[id.index()].follows.is_none();
        let allowed = options.jam
            && always.flags.iter().all(|flag| nest.statement(flag.0).is_none())
            && group.statements.len() <= LONG_BODY
            && group.statements.iter().all(fits_vector)
            && written.iter().all(is_free);
        let Some(results) = builder.result_loops().filter(|_| allowed) else { return Vec::new() };
        let (outer, terms): (Vec<_>, Vec<_>) = written.iter().copied().partition(|&id| results.contains(id));
        let all = base.clone().recompute(nest, LoopSet::of(written.iter().copied()));
        let leaves = all.leaves();
        let Some(leaf) =
            leaves.iter().map(|placed| placed.leaf).find(|leaf| builder.is_kernel(leaf) && !terms.is_empty())
        else {
            return Vec::new();
        };
        let (mut recipes, is_solve) = (Vec::new(), matches!(terms[..], [terms] if builder.is_solve(terms)));
        // The lanes of a tile all run to one bound.
        let is_ragged = |id: LoopId| always.tests.iter().any(|test| nest.symbols.has_entries_of(test, id));
        let has_window = outer.iter().any(|&id| !taps(written, results, id, streams).is_empty());
        for (across, along) in iproduct!(
            outer.iter().copied().map(Some).chain([None]),
            outer.iter().copied().filter(|&id| !carries(nest, &group.statements, id) && !is_ragged(id))
        ) {
            // An elimination takes its factor from outside the group.
            let has_rows = |across| is_solve || !builder.operands(leaf, along, across).is_empty();
            let shares = |across| {
                across != along
                    && !builder.operands(leaf, across, along).is_empty()
                    && (has_rows(across) || !builder.imported_factors(leaf, along).is_empty())
            };
            // LLVM's vectorizer takes the channels of pixels apart with shuffles, and a tile one by one.
            let has_channels = |stream: &Stream| {
                let bytes = i128::from(stream.access.bytes);
                bytes < 4 && stream.step(along, goal.unit).is_some_and(|step| (bytes + 1..=4 * bytes).contains(&step))
            };
            if !across.map_or(!goal.only_tiles && !streams.iter().any(has_channels), shares) {
                continue;
            }
            let steps = across.map_or(0, |across| self.steps_per_term(leaf, [across, along], vectors));
            let Some(tile) = builder.tile_for(vectors, across.is_some(), steps == 1) else { continue };
            let is_gathered = across.is_none() && is_strided(streams, along, goal.unit);
            let tile = if is_gathered {
                Tile { vectors: (GATHERED_ROWS / tile.lanes).clamp(1, tile.vectors), ..tile }
            } else {
                tile
            };
            let batch = outer.iter().copied().filter(|&id| id != along && Some(id) != across);
            let order = batch.chain(across).chain([along]).chain(terms.iter().copied()).collect_vec();
            let recipe = |core| Recipe { order: order.clone(), core, ..Recipe::default() };
            self.has_product.set(self.has_product.get() || across.is_some());
            let calls = self.calls_per_result(written, results) * tile.lanes;
            let unpacked = Core::Tile { along, across, tile: self.shortened(tile, steps + calls, goal) };
            recipes.extend(across.is_none_or(has_rows).then(|| recipe(unpacked)));
            let tile = self.shortened(tile, steps, goal);
            let packs = options.tile && self.target.has_pool && !goal.is_fallback && (terms.len() == 1 || !has_window);
            if let (Some(across), [.., terms], true) = (across, &terms[..], packs) {
                // Each iteration of the other loops over terms is a product of its own.
                let (terms, mut order) = (*terms, order.clone());
                order[outer.len() - 2..written.len() - 1].rotate_left(2);
                let recipe = |core| Recipe { order: order.clone(), core, ..Recipe::default() };
                let plain = Product {
                    across,
                    along,
                    terms,
                    tile,
                    packs_rows: false,
                    is_solve: false,
                    overlaps_chains: false,
                    runs_last: false,
                    vector_bytes: vectors.bytes,
                };
                let solve = Product { is_solve, ..plain };
                let overlapped = Product { overlaps_chains: true, ..solve };
                let ways = [
                    Some(plain),
                    Some(Product { packs_rows: true, ..plain }),
                    builder.starts_at_diagonal(terms).then_some(Product { packs_rows: true, runs_last: true, ..plain }),
                    (is_solve && (written.last() == Some(&terms) || builder.has_short_rows(terms)))
                        .then_some(overlapped),
                    is_solve.then_some(solve),
                ];
                recipes.extend(ways.into_iter().flatten().map(Core::Product).map(recipe));
            }
        }
        recipes
    }

    /// The instructions that no two results of a tile over these loops share.
    fn steps_per_term(&self, leaf: &Leaf, loops: [LoopId; 2], vectors: Vectors) -> i128 {
        let shared = loops.map(|id| leaf.invariants(self.nest, id));
        let own = leaf.statements(&self.nest.groups).map(|(_, statement)| statement).filter(|statement| {
            matches!(statement.action, Action::Compute(..)) && !shared.iter().any(|all| all.contains(&statement.value))
        });
        let operations = own.filter_map(|statement| self.target.operations.get(&statement.source));
        operations.filter(|one| one.interval > 0.0).map(|one| 1 + i128::from(one.is_double && !vectors.fuses)).sum()
    }

    /// The operations ahead of a result's terms and behind them that no vector can do.
    fn calls_per_result(&self, written: &[LoopId], results: LoopSet) -> i128 {
        let is_beside = |loops: &[LoopId]| loops != written && LoopSet::of(loops.iter().copied()) == results;
        let statements = self.nest.groups.iter().filter(|group| is_beside(&group.loops)).flat_map(|it| &it.statements);
        let operations = statements.filter_map(|statement| self.target.operations.get(&statement.source));
        operations.filter(|operation| operation.vector_interval.is_none()).count() as i128
    }

    /// A tile with fewer rows, if each of its vectors takes so many instructions that it would be much code.
    fn shortened(&self, mut tile: Tile, instructions: i128, goal: Goal) -> Tile {
        let is_stand_in = goal.wider.is_none() && self.target.avx2().is_some();
        let most = if is_stand_in { STAND_IN_INSTRUCTIONS } else { TILE_INSTRUCTIONS };
        while tile.rows > 2 && tile.rows * tile.vectors * instructions > most {
            tile.rows = (tile.rows / 2).max(2);
        }
        tile
    }
}
