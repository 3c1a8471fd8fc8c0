//! Lists the recipes worth trying for one innermost group, best first.

use super::comparison::{Comparison, GAIN, Goal, Score};
use super::recipes::{Core, ELASTIC, Recipe, ScheduleBuilder, StorageOptions};
use super::search::Search;
use super::steps::feeds;
use super::streams::{Stream, UnitLoops, gathers_by_one_table, worst_stream};
use super::{stages, tabulating};
use crate::model::{Action, Effect, Group, LoopId, Nest, Schedule, Statement, unique};
use crate::schedule::place_loops;
use itertools::{Itertools, iproduct};

/// What each further move of a schedule must add to its gain, to be worth its code.
const ELABORATE: f64 = 1.05;
/// Up to this depth every order is tried.
const EXHAUSTIVE_DEPTH: usize = 4;
/// The orders that are refined with strips and unrolling.
const REFINED_ORDERS: usize = 4;
/// The rows that a strip of a transposition crosses. More than a cache set has ways evict each other when the pitch is
/// a power of two.
const CROSSED_ROWS: i128 = 8;
/// The rows of the other matrix that the strips pass before they go on. The addresses of more pages are not kept.
const CROSSED_PAGES: i128 = 512;

impl Search<'_> {
    /// The recipes that pay, best first.
    pub(super) fn rank(
        &self,
        builder: &ScheduleBuilder,
        comparison: &Comparison,
        goal: Goal,
        streams: &[Stream],
        base: &Schedule,
    ) -> Vec<Recipe> {
        let (written, force) = (builder.loops(), self.options.force);
        let scatters_along = |along: LoopId| {
            let groups = self.nest.groups.iter().filter(|group| group.loops.contains(&along));
            let all =
                groups.flat_map(|group| super::streams::streams(self.nest, &group.loops, group.statements.iter()));
            is_strided(&all.filter(|stream| stream.written).collect_vec(), along, goal.unit)
        };
        // Prescribed strips are for testing the ends of the usual choice.
        let usual = ScheduleBuilder { strip: None, ..*builder };
        let is_first = *base == Schedule::as_written(self.nest);
        let score = |recipe: Recipe| {
            if is_first && self.illegal.borrow().contains(&(goal.unit, builder.group, recipe.name(written))) {
                return None;
            }
            let (_, schedule) = usual.build(base, &recipe, StorageOptions { recomputes: true, uses_homes: true })?;
            let parts = [
                !matches!(recipe.core, Core::Plain | Core::Product(_)),
                !recipe.strips.is_empty(),
                recipe.split.is_some(),
                recipe.has_whole_tables,
                matches!(recipe.core, Core::Product(product) if scatters_along(product.along)),
                recipe.embeds && !matches!(recipe.core, Core::Jam { .. }),
            ];
            let parts = parts.into_iter().filter(|&part| part).count();
            let score = comparison.score(&schedule);
            Some((Score { mean: score.mean / ELABORATE.powi(parts as i32), ..score }, recipe))
        };
        let by_score = |a: &(Score, Recipe), b: &(Score, Recipe)| b.0.mean.total_cmp(&a.0.mean);
        let plain = |order: Vec<LoopId>| Recipe {
            is_scalar: is_strided(streams, order[order.len() - 1], goal.unit),
            order,
            ..Recipe::default()
        };
        let mut tiles = self.tiles(builder, goal, streams, base);
        // Without packing, a tile is for few terms, and then scattering its results costs more than it saves.
        tiles.retain(|recipe| match recipe.core {
            Core::Tile { along, across, .. } if !force && (across.is_some() || goal.is_fallback) => {
                !scatters_along(along)
            }
            _ => true,
        });
        let known = self.vectorized.borrow().get(&builder.group).cloned();
        let mut scored = if goal.only_tiles && !tiles.is_empty() {
            tiles.into_iter().filter_map(score).collect_vec()
        } else if let Some(known) = known.filter(|_| goal.wider.is_some() && self.options.measure.is_none()) {
            tiles.retain(|recipe| matches!(recipe.core, Core::Tile { across: None, .. }));
            let tiles = tiles.into_iter().flat_map(|it| self.or_alone(builder, it));
            known.into_iter().take(REFINED_ORDERS).chain(tiles).filter_map(score).collect_vec()
        } else {
            let orders = self.orders(written, streams).into_iter().filter(|order| order != written);
            let orders = orders.map(plain).filter_map(score).sorted_by(by_score).collect_vec();
            let promising =
                orders.iter().take(REFINED_ORDERS).filter(|(score, _)| force || GAIN * GAIN * score.best >= 1.0);
            let promising = promising.map(|(_, recipe)| recipe.clone()).chain([plain(written.to_vec())]);
            let refined = promising.flat_map(|recipe| self.refinements(builder, &recipe, streams, goal)).collect_vec();
            let others = refined
                .into_iter()
                .chain(tiles)
                .flat_map(|it| self.or_alone(builder, it))
                .chain(self.staged(builder, streams, base));
            let others = others.chain(self.tabulated(builder, streams, goal));
            orders.into_iter().chain(others.filter_map(score)).collect_vec()
        };
        scored.sort_by(by_score);
        if goal.wider.is_none() && !goal.is_fallback {
            // Only wider vectors have masks, so what an order does without says little of it.
            let is_masked = self.nest.groups[builder.group]
                .statements
                .iter()
                .any(|it| !it.predicate.flags.is_empty() && !it.accesses().is_empty());
            let may_widen = |(score, recipe): &&(Score, Recipe)| {
                !matches!(recipe.core, Core::Tile { .. } | Core::Product(_))
                    && (GAIN * score.best >= 1.0 || is_masked && !recipe.is_scalar)
            };
            let recipes =
                scored.iter().filter(may_widen).map(|(_, recipe)| recipe.clone()).sorted_by_key(|it| it.is_scalar);
            self.vectorized.borrow_mut().insert(builder.group, recipes.collect());
        }
        let scatters = |recipe: &Recipe| {
            let inner = recipe.order[recipe.order.len() - 1];
            let is_tile = matches!(recipe.core, Core::Tile { .. });
            !is_tile && scatters_along(inner)
        };
        scored.retain(|(_, recipe)| force || !goal.is_fallback || !scatters(recipe));
        if force {
            scored.sort_by(|a, b| b.0.best.total_cmp(&a.0.best));
            // Another order comes before a mere refinement of the written one, unless that gains.
            scored.sort_by_key(|(score, recipe)| score.best < GAIN && recipe.order == written);
            // Prescribed strips are for testing the ends of blocks, and say nothing of what a packed product gains.
            scored.sort_by_key(|(_, recipe)| self.options.strip.is_some() && !matches!(recipe.core, Core::Product(_)));
            if let Some(seed) = self.options.seed {
                fastrand::Rng::with_seed(seed).shuffle(&mut scored);
            }
        }
        // A further group needs no copy or guard of its own. If it only follows the others, it shares their cache lines.
        let leaves = base.leaves();
        let innermost = leaves.iter().filter(|placed| self.nest.is_leaf(&self.nest.groups[placed.leaf.group]));
        let innermost = innermost.filter_map(|placed| placed.bands().rfind(|band| band.is_rolled())).collect_vec();
        let follows = |recipe: &Recipe| {
            let is_swap = matches!(recipe.core, Core::Plain) && recipe.order.last() != written.last();
            is_swap && innermost.iter().any(|band| Some(&band.source) == recipe.order.last())
        };
        let least = |recipe: &Recipe| match () {
            () if is_first => GAIN,
            () if follows(recipe) => 1.0,
            () => GAIN.sqrt(),
        };
        scored
            .into_iter()
            .filter(|(score, recipe)| self.options.ignores_sizes() || score.best >= least(recipe))
            .map(|(_, recipe)| recipe)
            .collect()
    }

    /// A recipe that runs rows side by side also takes along the loops beside its group. One that stores along each row
    /// in vectors, as the update behind a dot product does, may do better as it is. So there is a second recipe without those.
    fn or_alone(&self, builder: &ScheduleBuilder, recipe: Recipe) -> impl Iterator<Item = Recipe> + use<> {
        let (nest, written) = (self.nest, builder.loops());
        let (rows, around) = (written[written.len() - 2], &written[..written.len() - 1]);
        let stores_beside = |group: &Group| {
            let is_beside = group.loops.starts_with(around) && group.loops != written && group.loops != around;
            is_beside
                && group.statements.iter().flat_map(Statement::accesses).any(|access| access.write)
                && !carries(nest, &group.statements, group.loops[group.loops.len() - 1])
        };
        let takes_rows = matches!(recipe.core, Core::Jam { id, lag: 0, .. } | Core::Tile { along: id, across: None, .. } if id == rows);
        let is_plain = recipe.order == written && recipe.strips.is_empty() && recipe.split.is_none();
        let alone = (takes_rows && is_plain && self.options.tile && nest.groups.iter().any(stores_beside))
            .then(|| Recipe { strips: vec![(rows, CROSSED_ROWS, rows)], isolates: true, ..recipe.clone() });
        [recipe].into_iter().chain(alone)
    }

    /// A loop on its own gets stages too. But only in a nest can the guard afford to test a table of indices.
    fn staged(&self, builder: &ScheduleBuilder, streams: &[Stream], base: &Schedule) -> Option<Recipe> {
        let (order, leaves) = (builder.loops().to_vec(), base.leaves());
        gathers_by_one_table(self.nest, &order, streams).then_some(())?;
        let leaf = leaves.iter().map(|placed| placed.leaf).filter(|leaf| builder.is_kernel(leaf)).exactly_one().ok()?;
        let stages = stages::stages(self.nest, self.target, leaf, *order.last()?)?;
        Some(Recipe { order, core: Core::Staged(stages), ..Recipe::default() })
    }

    /// For each loop that slow values ignore: orders that have it innermost, or just around the innermost one.
    fn tabulated(&self, builder: &ScheduleBuilder, streams: &[Stream], goal: Goal) -> Vec<Recipe> {
        let (written, statements) = (builder.loops(), &self.nest.groups[builder.group].statements);
        let kept = |ignored, inner| tabulating::kept(self.nest, self.target, builder.group, ignored, inner);
        let (last, mut recipes) = (written[written.len() - 1], Vec::new());
        for (&ignored, with_table) in
            iproduct!(written, [false, true]).filter(|&(&id, it)| !it || id != last && self.options.tile)
        {
            let (inner, ending) = if with_table { (last, vec![ignored, last]) } else { (ignored, vec![ignored]) };
            let hoisted = kept(inner, inner);
            let tabulated = if with_table { kept(ignored, inner) } else { Vec::new() };
            let tabulated = tabulated.into_iter().filter(|it| !hoisted.contains(it)).collect_vec();
            if if with_table { tabulated.is_empty() } else { hoisted.is_empty() } {
                continue;
            }
            let others = streams.iter().filter(|it| !with_table || it.written || !it.stride(ignored).is_zero());
            let plain = Recipe {
                order: written.iter().copied().filter(|id| !ending.contains(id)).chain(ending.clone()).collect(),
                strips: with_table.then_some((inner, ELASTIC, ignored)).into_iter().collect(),
                is_scalar: others.into_iter().any(|it| is_strided(std::slice::from_ref(it), inner, goal.unit)),
                hoisted,
                tabulated,
                ..Recipe::default()
            };
            let shares = streams.iter().any(|it| it.written && it.stride(ignored).is_zero());
            let jams = with_table
                && self.options.jam
                && plain.hoisted.is_empty()
                && (shares || carries(self.nest, statements, inner));
            recipes.extend(jams.then(|| Recipe { core: Core::Jam { id: ignored, count: 4, lag: 0 }, ..plain.clone() }));
            // A total over several rows takes its terms in order, so its rows cannot be cut into strips.
            let is_total =
                |one: &Statement| one.scalar().is_some_and(|id| !self.nest.scalars[id.0].private_to.contains(ignored));
            if with_table && self.target.has_pool && !goal.is_fallback && statements.iter().any(is_total) {
                let length = tabulating::WHOLE_TABLES_BYTES / 8 / plain.tabulated.len() as i128;
                recipes.push(Recipe {
                    strips: vec![(inner, length, ignored)],
                    has_whole_tables: true,
                    ..plain.clone()
                });
            }
            recipes.push(plain);
        }
        recipes
    }

    fn orders(&self, written: &[LoopId], streams: &[Stream]) -> Vec<Vec<LoopId>> {
        let mut orders = if written.len() <= EXHAUSTIVE_DEPTH {
            written.iter().copied().permutations(written.len()).collect()
        } else {
            let largest = |&id: &LoopId| streams.iter().map(|stream| stream.stride(id).rank()).max();
            let by_stride = written.iter().copied().sorted_by_key(largest).rev().collect_vec();
            let sink = |order: &[LoopId], id| order.iter().copied().filter(|&other| other != id).chain([id]).collect();
            unique([&by_stride[..], written].into_iter().flat_map(|order| written.iter().map(|&id| sink(order, id))))
        };
        // The loops over an author's tiles stay outside the loops through them.
        let tiles = |id: &LoopId| self.sizes.lengths[id.index()].tiles;
        let is_over_tiles = |id: &LoopId| written.iter().any(|inner| tiles(inner) == Some(*id));
        let keeps_tiles =
            |order: &Vec<LoopId>| !order.iter().skip_while(|id| tiles(id).is_none()).skip(1).any(is_over_tiles);
        orders.retain(|order| self.options.force || keeps_tiles(order));
        orders
    }

    /// An order with strips for the cache, with iterations side by side, or with its statements moved.
    fn refinements(&self, builder: &ScheduleBuilder, plain: &Recipe, streams: &[Stream], goal: Goal) -> Vec<Recipe> {
        let (nest, options, order) = (self.nest, self.options, &plain.order);
        let &[.., outer, inner] = &order[..] else { return Vec::new() };
        let statements = &nest.groups[builder.group].statements;
        let is_free =
            |id: LoopId| !nest.at(id).has_pragmas && self.sizes.lengths.iter().all(|length| length.tiles != Some(id));
        let is_long = |id: LoopId, length: i128| {
            self.sizes.lengths[id.index()].size.is_some() || self.sizes.lengths[id.index()].factor > length as f64
        };
        let is_short = |stream: &Stream, id| {
            stream.step(id, goal.unit).is_some_and(|bytes| (1..self.target.line_bytes).contains(&bytes))
        };

        let mut tilings = vec![Vec::new()];
        let crossed = streams.iter().filter(|stream| !stream.stride(inner).is_zero() && !is_short(stream, inner));
        let crossing = crossed.flat_map(|stream| order.iter().copied().filter(|&id| is_short(stream, id))).max();
        if let (&[.., outside, _, _], None, false) = (&order[..], crossing, carries(nest, statements, inner)) {
            let is_swept = |stream: &&Stream| {
                stream.stride(outside).is_zero() && !stream.stride(outer).is_zero() && !stream.stride(inner).is_zero()
            };
            let bytes: i128 = streams.iter().filter(is_swept).map(|stream| i128::from(stream.access.bytes)).sum();
            if let Some(width) = (self.target.l1_bytes / 8).checked_div(bytes) {
                let [rows, columns] = [(outer, self.target.l2_bytes / 4 / (width * bytes).max(1)), (inner, width)]
                    .map(|(id, length)| (id, length.max(4), outside));
                tilings.extend([vec![columns, rows], vec![columns]]);
            }
        }
        tilings
            .iter_mut()
            .for_each(|strips| strips.retain(|&(id, length, _)| options.tile && is_free(id) && is_long(id, length)));

        let is_plain = |statement: &Statement| {
            !matches!(&statement.action, Action::Compute(_, Effect::Errno(_) | Effect::Touches(_)))
                && nest.type_of(statement.like).bytes <= 16
        };
        let is_band = |id: LoopId| {
            self.sizes.lengths[id.index()].follows.is_some_and(|(other, _)| [outer, inner].contains(&other))
        };
        let jams = options.jam
            && !is_band(outer)
            && !is_band(inner)
            && is_free(outer)
            && !nest.at(inner).has_pragmas
            && statements.iter().all(is_plain)
            && statements.len() <= 48;
        let waits = carries(nest, statements, inner);
        let mut cores = vec![Core::Plain];
        // Iterations side by side overlap their chains, or share the elements that they update.
        let is_shared = |store: &Statement| {
            store.is_store()
                && place_loops(nest, store).is_some_and(|loops| loops.contains(inner) && !loops.contains(outer))
        };
        let shares = statements.iter().any(is_shared);
        // If they also use each other's results, each must stay a step behind the last.
        let is_wavefront = waits
            && !shares
            && streams.iter().any(|store| {
                store.written
                    && streams.iter().any(|load| {
                        !load.written
                            && load.access.address.base == store.access.address.base
                            && load.strides == store.strides
                    })
            });
        // They have no chains of their own if all add to one total.
        let is_common =
            |one: &Statement| one.scalar().is_some_and(|id| nest.scalars[id.0].order_free_in.contains(outer));
        let own = || statements.iter().filter(|one| !is_common(one)).cloned().collect_vec();
        let has_own_chain = waits && (!statements.iter().any(is_common) || carries(nest, &own(), inner));
        let is_useful = |count, lag| match lag {
            0 => has_own_chain && !is_wavefront || shares && count == 4,
            _ => is_wavefront && !plain.is_scalar,
        };
        let counts = [(4, 0), (8, 0), (4, 1), (8, 1)]
            .into_iter()
            .filter(|&(count, lag)| jams && is_long(outer, count - 1) && is_useful(count, lag));
        cores.extend(counts.map(|(count, lag)| Core::Jam { id: outer, count, lag }));
        let stores = statements.iter().filter(|statement| statement.runs_once(nest)).count();
        // A split lets one part into vectors. Another order that waits too is worth one only if the written one jumps.
        let may_split = has_own_chain
            && !plain.is_scalar
            && (order == builder.loops() || worst_stream(builder.loops(), streams).is_some());
        let splits = (1..stores.min(4)).filter(|_| may_split || waits && options.force).map(Some).chain([None]);

        // A strip of a transposition is written out.
        let core = if waits || options.strip.is_some() { Core::Plain } else { Core::Unrolled };
        let crossing = crossing.filter(|_| options.tile && is_free(inner) && is_long(inner, CROSSED_ROWS));
        let crossing = crossing.into_iter().flat_map(|along| {
            let is_wide = matches!(core, Core::Unrolled) && is_free(along) && is_long(along, 2 * CROSSED_PAGES);
            let strips = [(along, CROSSED_PAGES, along), (inner, CROSSED_ROWS, along)];
            let ways = [is_wide.then(|| strips.to_vec()), Some(strips[1..].to_vec())];
            ways.into_iter()
                .flatten()
                .map(|strips| Recipe { strips, core: core.clone(), ..plain.clone() })
                .collect_vec()
        });
        let all = iproduct!(unique(tilings), cores, splits.collect_vec()).map(|(strips, core, split)| Recipe {
            strips,
            core,
            split,
            ..plain.clone()
        });
        let all = all.chain(crossing);
        let all = all.filter(|recipe| {
            !(recipe.strips.is_empty() && recipe.split.is_none() && matches!(recipe.core, Core::Plain))
        });
        let is_triangle =
            nest.symbols.loops(&nest.at(outer).last).contains(inner) && builder.loops().ends_with(&[inner, outer]);
        // A substitution by rows needs the results of the rows before, so a strip of rows goes along the diagonal.
        let is_solve =
            jams && waits && nest.symbols.loops(&nest.at(inner).last).contains(outer) && order == builder.loops();
        let solve = is_solve.then(|| Recipe {
            order: [&order[..order.len() - 2], &[inner, outer]].concat(),
            strips: vec![(outer, CROSSED_ROWS, inner)],
            embeds: true,
            core: Core::Unrolled,
            is_scalar: true,
            ..plain.clone()
        });
        let cores = [jams.then_some(Core::Jam { id: outer, count: 4, lag: 0 }), Some(Core::Plain)];
        let embedded = cores.into_iter().flatten().filter(|_| is_triangle);
        all.chain(embedded.map(|core| Recipe { embeds: true, core, ..plain.clone() })).chain(solve).collect()
    }
}

/// Whether each iteration of a loop waits for a store of the one before.
pub fn carries(nest: &Nest, statements: &[Statement], id: LoopId) -> bool {
    let (stores, loads): (Vec<_>, Vec<_>) =
        statements.iter().filter(|one| one.place().is_some()).partition(|one| one.is_store());
    iproduct!(stores, &loads).any(|(store, load)| feeds(nest, store, load, id))
}

/// Whether a loop moves some access so far that LLVM's vectorizer could only gather or scatter.
pub fn is_strided(streams: &[Stream], id: LoopId, unit: Option<UnitLoops>) -> bool {
    streams.iter().any(|stream| {
        stream.is_known() && stream.step(id, unit).is_none_or(|bytes| bytes > 8 * i128::from(stream.access.bytes))
    })
}
