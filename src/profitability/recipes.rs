//! The ways in which the loops around one innermost group are rearranged, as sentences of moves.

use super::candidates::carries;
use super::products::Product;
use super::stages::{self, Stages};
use super::tabulating;
use crate::model::{Array, Band, Flag, Leaf, LoopId, LoopSet, Nest, Poly, Schedule, Tree, ValueId, placed, visit};
use crate::schedule::{Missing, Tile, buffer_bytes, keep_scalar};
use crate::solver::domain::Budget;
use itertools::Itertools;
use std::cell::Cell;

/// A strip that only bounds a buffer starts this long, and shrinks until that fits the stack.
pub const ELASTIC: i128 = 4096;
/// A shorter one is not worth it.
const SHORTEST_STRIP: i128 = 16;

#[derive(Clone, Debug, Default)]
pub struct Recipe {
    /// The group's loops, outermost first.
    pub order: Vec<LoopId>,
    /// Loops that are cut into strips of a length, with the loop over them in front of another loop.
    pub strips: Vec<(LoopId, i128, LoopId)>,
    /// Whether what follows the innermost loop becomes its last iteration.
    pub embeds: bool,
    /// After how many of its stores the group is cut in two.
    pub split: Option<usize>,
    pub core: Core,
    /// Whether the core takes the group alone, and the loops beside it stay as they are.
    pub isolates: bool,
    /// Whether the innermost loop is kept from LLVM's vectorizer.
    pub is_scalar: bool,
    /// Values that are computed ahead of the innermost loop, and values that are put in a table for each strip of it.
    pub hoisted: Vec<ValueId>,
    pub tabulated: Vec<ValueId>,
    /// Whether that strip holds the whole loop, so that nothing changes its order. The tables then lie in the pool.
    pub has_whole_tables: bool,
}

impl Recipe {
    pub fn uses_pool(&self) -> bool {
        matches!(self.core, Core::Product(_)) || self.has_whole_tables
    }

    /// Says what it does to a group with these loops, which it numbers from the outermost.
    pub fn name(&self, written: &[LoopId]) -> String {
        let number = |id: LoopId| written.iter().position(|&other| other == id).map_or(0, |at| at + 1);
        let order = self.order.iter().map(|&id| number(id)).join("");
        let strips = self.strips.iter().map(|&(id, length, _)| format!("+strip{}x{length}", number(id))).join("");
        let core = match self.core {
            Core::Plain => String::new(),
            Core::Jam { count, lag, .. } => format!("+jam{count}{}", "+skew".repeat(lag as usize)),
            Core::Unrolled => "+unroll".to_owned(),
            Core::Staged(_) => "+stages".to_owned(),
            Core::Tile { tile, .. } => format!("+tile{}x{}", tile.rows, tile.vectors),
            Core::Product(Product { packs_rows, is_solve, overlaps_chains, runs_last, .. }) => {
                let ways =
                    [(packs_rows, "+rows"), (is_solve, "+solve"), (overlaps_chains, "+chains"), (runs_last, "+last")];
                format!("+pack{}", ways.iter().filter(|way| way.0).map(|way| way.1).join(""))
            }
        };
        let split = self.split.map(|stores| format!("+split{stores}")).unwrap_or_default();
        let more = [
            (self.embeds, "+embed"),
            (self.isolates, "+alone"),
            (!self.hoisted.is_empty(), "+hoist"),
            (!self.tabulated.is_empty(), "+table"),
            (self.has_whole_tables, "+whole"),
        ];
        format!("{order}{strips}{core}{split}{}", more.iter().filter(|it| it.0).map(|it| it.1).join(""))
    }
}

/// What becomes of the inner loops.
#[derive(Clone, Debug, Default)]
pub enum Core {
    #[default]
    Plain,
    /// Iterations of a loop run side by side, each `lag` iterations of the innermost loop behind the one before.
    Jam {
        id: LoopId,
        count: i128,
        lag: i128,
    },
    /// The strips of the innermost loop are written out.
    Unrolled,
    /// A tile of results along one loop or two, which is the second and the first.
    Tile {
        along: LoopId,
        across: Option<LoopId>,
        tile: Tile,
    },
    Product(Product),
    /// Each strip of the innermost loop runs through these stages.
    Staged(Stages),
}

/// Ways to do without a buffer, which the checker may not allow.
#[derive(Clone, Copy)]
pub struct StorageOptions {
    pub recomputes: bool,
    pub uses_homes: bool,
}

pub struct ScheduleBuilder<'a> {
    pub nest: &'a Nest,
    pub group: usize,
    pub stack: i128,
    /// The length of all strips, if it is prescribed.
    pub strip: Option<i128>,
    /// Takes a value whose buffer does not fit.
    pub no_room: &'a Cell<Option<ValueId>>,
}

impl ScheduleBuilder<'_> {
    pub fn loops(&self) -> &[LoopId] {
        &self.nest.groups[self.group].loops
    }

    /// The variable that a loop of the group has as written.
    pub fn var(&self, id: LoopId) -> LoopId {
        LoopId::variable(self.loops().iter().position(|&other| other == id).expect("a loop of the group"))
    }

    pub fn is_kernel(&self, leaf: &Leaf) -> bool {
        leaf.group == self.group
            && leaf.statements(&self.nest.groups).any(|(_, statement)| statement.runs_once(self.nest))
    }

    /// Whether the counters decide on some of the group's statements alone.
    fn has_border(&self) -> bool {
        let group = &self.nest.groups[self.group];
        let always = group.predicate().tests.len();
        group.statements.iter().any(|statement| statement.predicate.tests.len() > always)
    }

    /// The schedule before it has its buffers, which later groups start from, and the finished one.
    pub fn build(&self, base: &Schedule, recipe: &Recipe, storage: StorageOptions) -> Option<(Schedule, Schedule)> {
        let (mut recipe, mut base, mut lacking) = (recipe.clone(), base.clone(), None);
        let kept = self.loops().iter().zip(&recipe.order).take_while(|(old, new)| old == new).count();
        if storage.recomputes {
            let overtaken =
                |&id: &LoopId| recipe.order.iter().take_while(|&&other| other != id).any(|&other| other > id);
            let is_tiled = !recipe.strips.is_empty()
                || !recipe.hoisted.is_empty()
                || matches!(recipe.core, Core::Product(_) | Core::Tile { .. });
            base = base
                .recompute(self.nest, LoopSet::of(self.loops().iter().copied().filter(|id| is_tiled || overtaken(id))));
        }
        loop {
            let mut draft = self.arrange(base.clone(), &recipe, storage)?;
            let Missing { array, strip_of } = match draft.clone().buffer(self.nest) {
                Ok(buffered) => {
                    let mut finished = buffered.hold(self.nest);
                    if !recipe.uses_pool() && self.fit(&mut draft, &mut finished).is_none() {
                        self.no_room.set(lacking);
                        return None;
                    }
                    return Some((draft, finished));
                }
                Err(missing) => missing,
            };
            lacking = Some(self.nest.like(array));
            let home = if let (Array::Scalar(scalar), true) = (array, storage.uses_homes) {
                self.dense_home(scalar, *recipe.order.last()?).map(|store| (scalar, store))
            } else {
                None
            };
            if let Some((scalar, store)) = home.filter(|home| base.homes.iter().all(|other| other.1 != home.1)) {
                base = base.home(scalar, store);
            } else if self.loops().contains(&strip_of)
                && recipe.strips.iter().all(|(id, length, _)| (*id, *length) != (strip_of, ELASTIC))
            {
                let first_change = kept.min(self.loops().iter().position(|&id| id == strip_of)?);
                recipe.strips.insert(0, (strip_of, ELASTIC, recipe.order[first_change]));
            } else {
                return None;
            }
        }
    }

    /// A store whose elements can hold a scalar, and lie side by side along a loop.
    pub fn dense_home(&self, scalar: crate::model::ScalarId, along: LoopId) -> Option<ValueId> {
        let store = Schedule::possible_home(self.nest, scalar)?;
        let access = self.nest.statement(store)?.accesses().first()?;
        let stride = super::stride::Stride::of(&self.nest.symbols, access, along);
        matches!(stride, super::stride::Stride::Constant(bytes) if bytes <= access.bytes.into()).then_some(store)
    }

    fn arrange(&self, mut schedule: Schedule, recipe: &Recipe, storage: StorageOptions) -> Option<Schedule> {
        let (nest, target) = (self.nest, &|leaf: &Leaf| self.is_kernel(leaf));
        let mut order = recipe.order.iter().map(|&id| self.var(id)).collect_vec();
        if let Core::Product(product) = &recipe.core {
            return match product.is_solve {
                true => self.block_solve(schedule, product, storage),
                false => self.block_product(schedule, &recipe.order, product, storage),
            };
        }
        let mut strip_of_results = None;
        for &(id, length, outside) in &recipe.strips {
            let ([var], length) = (schedule.fresh()?, self.strip.unwrap_or(length));
            schedule = schedule.apply(target, self.var(id), |band| Some(band.strip(var, length).into()))?;
            strip_of_results = strip_of_results.or((Some(&id) == recipe.order.last()).then_some(var));
            order.insert(order.iter().position(|&other| other == self.var(outside))?, var);
        }
        if recipe.embeds {
            schedule = self.embed(schedule)?;
        }
        schedule = match self.column_flags(&schedule, &order) {
            Some((flags, at)) => {
                let (skipped, column) = (order[at - 1], order[at]);
                let schedule = schedule.arrange(target, &[&order[..at - 1], &[column]].concat())?;
                schedule.apply(target, column, |band| band.hoist_if_mostly(flags, skipped, target))?
            }
            None => schedule.arrange(target, &order)?,
        };
        if recipe.embeds {
            // On the diagonal, what was embedded comes first.
            schedule = schedule.apply(target, *order.last()?, |mut band| {
                band.body.rotate_right(1);
                Some(band.distribute(1).into_iter().flatten().map(Tree::Loop).collect())
            })?;
        }
        if let Some(stores) = recipe.split {
            schedule = schedule.apply(target, *order.last()?, |mut band| {
                let [Tree::Leaf(leaf)] = &band.body[..] else { return None };
                band.body = leaf.split(nest, stores);
                Some(band.distribute(1).into_iter().flatten().map(Tree::Loop).collect())
            })?;
        }
        if recipe.isolates {
            let outer = order[order.len() - 2];
            schedule = schedule.apply(target, outer, |band| band.isolate(target, Some))?;
        }
        let fresh @ [var, ..] = schedule.fresh::<3>()?;
        schedule = match recipe.core {
            // Terms go side by side only where they all come before the strip's results.
            Core::Jam { id, count, .. } if recipe.embeds => match strip_of_results {
                Some(strip) => {
                    let (outer, counter) = (schedule.outside(target, self.var(id)), |var| nest.symbols.counter(var));
                    let is_ahead = Poly::from(counter(strip)) - counter(var) - count;
                    schedule.apply(target, self.var(id), |band| {
                        Some(band.clone().jam(nest, outer, var, count)?.only_where(is_ahead, band).into())
                    })?
                }
                None => schedule,
            },
            Core::Jam { id, count, lag } => {
                let (jammed, outer) = (self.var(id), schedule.outside(target, self.var(id)));
                if lag > 0 {
                    schedule = schedule.apply(target, *order.last()?, |band| Some(band.skew(jammed, lag).into()))?;
                }
                schedule.apply(target, jammed, |band| Some(band.jam(nest, outer, var, count)?.into()))?
            }
            Core::Staged(ref stages) => {
                let length = self.strip.unwrap_or(stages::STRIPS[0]);
                schedule.apply(target, *order.last()?, |band| stages::in_strips(nest, band, (var, length), stages))?
            }
            Core::Unrolled => schedule.unroll_whole_strips(nest, target, *order.last()?)?,
            Core::Tile { along, across, tile } => self.tile(schedule, target, across.unwrap_or(along), fresh, tile)?,
            _ => schedule,
        };
        if recipe.is_scalar {
            keep_scalar(&mut schedule.nodes, target);
        } else if self.has_border() && matches!(recipe.core, Core::Plain | Core::Jam { .. }) {
            schedule = schedule.clone().peel_border(nest, target, &Budget::default()).unwrap_or(schedule);
        }
        let (inner, uses_values) =
            (*order.last()?, &|leaf: &Leaf| target(leaf) && !recipe.hoisted.iter().any(|it| leaf.exports.contains(it)));
        if !recipe.hoisted.is_empty() {
            schedule = tabulating::ahead(nest, schedule, target, &recipe.hoisted, inner, None)?;
        }
        if !recipe.tabulated.is_empty() {
            schedule =
                tabulating::ahead(nest, schedule, uses_values, &recipe.tabulated, strip_of_results?, Some(inner))?;
            let whole = |band| Some(Band { is_whole: recipe.has_whole_tables, ..band }.into());
            schedule = schedule.apply(target, strip_of_results?, whole)?;
        }
        Some(schedule)
    }

    pub fn tile(
        &self,
        schedule: Schedule,
        target: crate::schedule::Target,
        first: LoopId,
        vars: [LoopId; 3],
        tile: Tile,
    ) -> Option<Schedule> {
        self.tile_within(LoopSet::NONE, schedule, target, first, vars, tile)
    }

    /// The same for a tree that is to stand inside the loops `outer`.
    pub fn tile_within(
        &self,
        outer: LoopSet,
        schedule: Schedule,
        target: crate::schedule::Target,
        first: LoopId,
        vars: [LoopId; 3],
        tile: Tile,
    ) -> Option<Schedule> {
        let outer = outer | schedule.outside(target, self.var(first));
        // What waits for its own results, such as a running minimum of the sums, cannot be in lanes.
        let beside = self.nest.groups.iter().filter(|group| group.loops.last() == Some(&first));
        let waits = carries(self.nest, &beside.flat_map(|group| group.statements.clone()).collect_vec(), first);
        schedule.apply(target, self.var(first), |band| match tile.rows {
            1 if !waits => Some(band.tile_registers(self.nest, outer, vars, tile)?.into()),
            _ => band.isolate(target, |band| band.tile_registers(self.nest, outer, vars, tile)),
        })
    }

    /// Makes the leaf behind the innermost loop that loop's last iteration.
    fn embed(&self, schedule: Schedule) -> Option<Schedule> {
        let (&[.., outer, inner], target) = (self.loops(), &|leaf: &Leaf| self.is_kernel(leaf)) else { return None };
        schedule.apply(target, self.var(outer), |mut band| {
            let at = band.body.iter().position(|node| node.holds(target))?;
            let behind = band.body.split_off(at + 1);
            let (Some(Tree::Loop(kernel)), [Tree::Leaf(_)]) = (band.body.pop(), &behind[..]) else { return None };
            // Of several ends, it is the one that moves with the outer loop.
            let ends = self.nest.symbols.conjuncts(&(&self.nest.at(inner).last + 1));
            let end = ends.iter().find_or_first(|end| self.nest.symbols.loops(end).contains(outer))?;
            band.body.push(Tree::Loop(kernel.embed(behind, end)?));
            Some(band.into())
        })
    }

    /// The flags by which the loop around the written innermost one decides whether that runs, and its place in an order
    /// that puts that one, or its strips, just in front of it.
    fn column_flags(&self, schedule: &Schedule, order: &[LoopId]) -> Option<(Vec<Flag>, usize)> {
        let &[.., outer, inner] = self.loops() else { return None };
        let (leaves, at) = (placed(&schedule.nodes), order.iter().position(|&var| var == self.var(outer))?);
        let kernel = leaves.iter().find(|placed| self.is_kernel(placed.leaf))?.leaf;
        (kernel.walks(&self.nest.symbols, order[at.checked_sub(1)?]) == Some(inner)).then_some(())?;
        let is_of_column = |flag: &Flag| {
            let sets_it = |placed: &&crate::model::Placed| placed.leaf.statements.contains(&flag.0);
            leaves
                .iter()
                .find(sets_it)
                .is_some_and(|placed| self.nest.groups[placed.leaf.group].loops.last() == Some(&outer))
        };
        let flags = self.nest.groups[self.group].predicate().flags.into_iter().filter(is_of_column).collect_vec();
        (!flags.is_empty()).then_some((flags, at))
    }

    /// Shortens strips until the buffers take no more than they use, and fit the stack.
    fn fit(&self, draft: &mut Schedule, finished: &mut Schedule) -> Option<()> {
        let symbols = &self.nest.symbols;
        let mut resize = |finished: &mut Schedule, var: LoopId, length: &dyn Fn(i128, LoopId) -> i128| {
            for schedule in [&mut *draft, finished] {
                visit(&mut schedule.nodes, &mut |node| match node {
                    Tree::Loop(band) if band.var == var => band.step = length(band.step, band.source),
                    _ => {}
                });
            }
        };
        let most = |id: LoopId| {
            symbols
                .range(&self.nest.at(id).last)
                .high
                .saturating_sub(symbols.range(&self.nest.at(id).first).low)
                .saturating_add(1)
        };
        let step = |schedule: &Schedule, var| {
            schedule
                .leaves()
                .iter()
                .flat_map(|placed| placed.bands())
                .find(|band| band.var == var)
                .map(|band| band.step)
        };
        let long = |schedule: &Schedule| {
            let axes =
                buffer_bytes(self.nest, schedule).1.into_iter().filter_map(|var| Some((step(schedule, var)?, var)));
            axes.filter(|&(step, _)| step > SHORTEST_STRIP).sorted().collect_vec()
        };
        for (_, var) in long(finished) {
            resize(finished, var, &|step, id| step.min(most(id).max(2)));
        }
        loop {
            let (bytes, axes) = (buffer_bytes(self.nest, finished).0, long(finished));
            let Some(&(step, var)) = axes.last().filter(|_| bytes > self.stack) else { return Some(()) };
            let fitting = if axes.len() > 1 { step / 2 } else { step * self.stack / bytes };
            let fitting = Some(fitting - fitting % SHORTEST_STRIP).filter(|&fitting| fitting > 0)?;
            resize(finished, var, &|_, _| fitting);
        }
    }
}
