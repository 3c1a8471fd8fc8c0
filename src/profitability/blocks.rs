//! Factorisations and triangular solves: products whose operands are their own earlier results.
//!
//! The whole nest is cut into blocks by the element that each statement writes and by the term that it has reached. A
//! block whose terms all come before its results is a plain product. Any other runs as written.

use super::positions::{Layout, Position};
use super::products::Product;
use super::recipes::{ScheduleBuilder, StorageOptions};
use crate::model::{
    Array, Band, Buffer, Choice, Condition, Leaf, LoopId, LoopSet, Poly, ScalarId, Schedule, Statement, Tree, placed,
    unique, visit_leaves,
};
use crate::schedule::{Tile, keep_scalar, pack};
use crate::solver::domain::slope;
use itertools::Itertools;

/// The side of a block. Those on the diagonal are slow, and smaller ones pack more often. Each tile's sides divide it.
const SIDE: i128 = 48;
/// The same along a loop that the terms do not depend on.
const FREE_SIDE: i128 = 192;

/// The sums that run side by side on the diagonal, so that none waits for its last term or its division.
const CHAINS: i128 = 6;
/// The same in vectors, where they lie side by side in memory.
const VECTORS: i128 = 3;

/// What the loops in a block on the diagonal need to know of it.
struct Diagonal {
    /// The last value that each of the blocks' loops covers.
    ends: [Poly; 3],
    /// The variables of the loops over the blocks, and those that are free for strips inside.
    outer: [LoopId; 3],
    vars: [LoopId; 3],
    tile: Tile,
}

impl ScheduleBuilder<'_> {
    /// Whether the bounds tie the terms to a result, and the group reads other elements of the array that it writes.
    pub fn is_solve(&self, terms: LoopId) -> bool {
        let (nest, group) = (self.nest, &self.nest.groups[self.group]);
        let is_tied = |test: &Poly| nest.symbols.loops(test).len() == 2 && slope(test, nest.symbols.counter(terms)) < 0;
        let written = nest.statements().flat_map(|one| one.accesses()).filter(|access| access.write);
        let mut operands = group.statements.iter().flat_map(|one| one.accesses());
        let bases = written.map(|access| access.address.base).collect_vec();
        group.loops.len() == 3
            && group.predicate().tests.iter().any(is_tied)
            && operands.any(|access| {
                bases.contains(&access.address.base) && nest.symbols.loops(&access.address.offset).contains(terms)
            })
    }

    /// Whether the terms bound the innermost loop, which is then short on the diagonal.
    pub fn has_short_rows(&self, terms: LoopId) -> bool {
        let inner = self.nest.at(self.loops()[self.loops().len() - 1]);
        self.nest.symbols.loops(&(&inner.last - &inner.first)).contains(terms)
    }

    pub fn block_solve(&self, mut schedule: Schedule, product: &Product, storage: StorageOptions) -> Option<Schedule> {
        let (nest, symbols) = (self.nest, &self.nest.symbols);
        for scalar in (0..nest.scalars.len()).map(ScalarId).filter(|_| storage.uses_homes) {
            if let Some(store) = Schedule::possible_home(nest, scalar) {
                schedule = schedule.home(scalar, store);
            }
        }
        let (groups, leaves) = (schedule.groups(nest), schedule.leaves());
        let (&first, &second) = self.loops().iter().filter(|&&id| id != product.terms).collect_tuple()?;
        let (ids, shown) = ([product.terms, first, second], unique(leaves.iter().map(|placed| placed.leaf.group)));
        let layout = Layout { builder: self, groups: &groups, shown: &shown, ids };
        let positions = shown.iter().map(|&group| layout.position(group)).collect::<Option<Vec<_>>>()?;
        let position =
            |group: usize| &positions[shown.iter().position(|&other| other == group).expect("a leaf's group")];
        let kernels = shown.iter().filter_map(|&group| Some((group, position(group).loops?))).collect_vec();

        if kernels.len() > 1 && !storage.uses_homes {
            return None;
        }

        let [blocks @ .., tall, panel, vector] = schedule.fresh::<6>()?;
        // The bounds that keep the terms ahead of a side's results, each as the least gap between the two.
        let gap = |&(group, loops): &(usize, [LoopId; 3]), side: usize| {
            let gap = &position(group).at[side] - symbols.counter(loops[0]);
            groups[group].predicate().tests.into_iter().filter_map(|test| (&gap - test).as_constant()).max()
        };
        let gaps = |side: usize| kernels.iter().filter_map(|kernel| gap(kernel, side)).max();
        let sides = [0, 1, 2]
            .map(|side| self.strip.unwrap_or(if side == 0 || gaps(side).is_some() { SIDE } else { FREE_SIDE }));
        let ends = [0, 1, 2].map(|side| Poly::from(symbols.counter(blocks[side])) + (sides[side] - 1));
        // The blocks in which results are finished count as the diagonal too.
        let finished = |side: usize| {
            let finishing = positions.iter().filter(|position| position.finishes);
            finishing.filter_map(|Position { at, .. }| Some(at[side].excess(&at[0])? + 1)).max().unwrap_or(0)
        };
        let behind_terms =
            |side: usize| Some(-&ends[0] + symbols.counter(blocks[side]) - gaps(side)?.max(finished(side)));
        let tests = [1, 2].into_iter().filter_map(behind_terms).collect();

        // What changes a finished result behind the terms that it is an operand of waits for all blocks.
        let is_late = |leaf: &Leaf| {
            let at = &position(leaf.group).at;
            let is_finished = |side: usize| at[side].excess(&at[0]).zip(gaps(side)).is_some_and(|(own, gap)| own < gap);
            kernels.iter().all(|&(group, _)| group < leaf.group)
                && groups[leaf.group].loops.contains(&product.terms)
                && [1, 2].into_iter().any(is_finished)
        };
        let late = schedule.clone().only(&is_late).nodes;
        let Schedule { nodes: mut no, homes } = schedule.only(&|leaf| !is_late(leaf));
        visit_leaves(&mut no, |leaf| leaf.at.extend(blocks.into_iter().zip(position(leaf.group).at.clone())));
        let only = |keeps: &dyn Fn(&Leaf) -> bool| Schedule { nodes: no.clone(), homes: Vec::new() }.only(keeps);
        let mut yes = only(&|leaf| position(leaf.group).loops.is_none() && !position(leaf.group).finishes).nodes;
        let along = 1 + usize::from(product.along == second);
        for &(group, loops) in &kernels {
            let own = Product { across: loops[3 - along], along: loops[along], terms: loops[0], ..*product };
            let (builder, strips) = (ScheduleBuilder { group, ..*self }, [blocks[0], blocks[along]]);
            // Its tiles start where the blocks do, also if its counters are one off.
            let mut alone = only(&|leaf| leaf.group == group);
            let functions = loops.map(|id| builder.var(id)).into_iter().zip(position(group).at.clone());
            visit_leaves(&mut alone.nodes, |leaf| leaf.at.extend(functions.clone()));
            yes.extend(builder.block(alone, &own, strips, [tall, panel, vector])?);
        }
        if product.overlaps_chains {
            let free = |kernel: &(usize, [LoopId; 3])| {
                let side = [1, 2].into_iter().filter(|&side| gap(kernel, side).is_none()).exactly_one().ok()?;
                Some((kernel.1[side], side, kernel.0))
            };
            let block = Diagonal { ends, outer: blocks, vars: [tall, panel, vector], tile: product.tile };
            let frees = kernels.iter().map(free).collect::<Option<Vec<_>>>()?;
            if self.has_short_rows(product.terms) {
                let &[(_, side, _)] = &frees[..] else { return None };
                no = self.by_results(&no, ids, side, &position)?;
            }
            let written = no.clone();
            for (free, side, group) in frees.into_iter().sorted().rev() {
                no = ScheduleBuilder { group, ..*self }.side_by_side(&written, no, (free, side), &block)?;
            }
            keep_scalar(&mut no, &|leaf| position(leaf.group).loops.is_some());
        }
        let choice = vec![Tree::Choice(Choice { when: Condition::Blocks(tests), yes, no })];
        let around = |body, side: usize| Band { step: sides[side], ..Band::new(blocks[side], ids[side], body) }.into();
        // Sums without a home need a buffer until their last term, so their block takes all its terms at once.
        let is_homeless = |scalar| homes.iter().all(|home| home.0 != scalar);
        let order =
            if self.statements().filter_map(Statement::scalar).any(is_homeless) { [1, 2, 0] } else { [0, 1, 2] };
        Some(Schedule { nodes: [order.into_iter().rev().fold(choice, around), late].concat(), homes })
    }

    /// A block on the diagonal in which each result takes all its terms in turn, with the side `free` outermost.
    fn by_results<'p>(
        &self,
        written: &[Tree],
        ids: [LoopId; 3],
        free: usize,
        position: &dyn Fn(usize) -> &'p Position,
    ) -> Option<Vec<Tree>> {
        let around = |body, side: usize| Vec::from(Band::new(self.var(ids[side]), ids[side], body));
        let mut leaves = placed(written).iter().map(|placed| placed.leaf.clone()).collect_vec();
        leaves.iter().all(|leaf| self.is_kernel(leaf) || self.nest.groups[leaf.group].loops.len() == 2).then_some(())?;
        leaves.sort_by_key(|leaf| (position(leaf.group).finishes, self.is_kernel(leaf)));
        let node = |mut leaf: Leaf| {
            let has_terms = self.is_kernel(&leaf);
            leaf.at.retain(|var, _| ids.iter().all(|&id| self.var(id) != *var));
            let functions = ids.map(|id| self.var(id)).into_iter().zip(position(leaf.group).at.clone());
            leaf.at.extend(functions.skip(usize::from(!has_terms)));
            if has_terms { around(vec![Tree::Leaf(leaf)], 0) } else { vec![Tree::Leaf(leaf)] }
        };
        Some([3 - free, free].into_iter().fold(leaves.into_iter().flat_map(node).collect(), around))
    }

    /// A block on the diagonal, in which several iterations of the loop `free` take their terms together. Where that
    /// cannot be, it runs as in `otherwise`.
    fn side_by_side(
        &self,
        written: &[Tree],
        otherwise: Vec<Tree>,
        (free, side): (LoopId, usize),
        block: &Diagonal,
    ) -> Option<Vec<Tree>> {
        let (nest, target) = (self.nest, &|leaf: &Leaf| self.is_kernel(leaf));
        let [written, otherwise] = [written.to_vec(), otherwise].map(|nodes| Schedule { nodes, homes: Vec::new() });
        let outer = written.outside(target, self.var(free)) | LoopSet::of(block.outer);
        let mut together = None;
        written.apply(target, self.var(free), |band| {
            together = match self.is_contiguous(free) {
                true => band.tile_registers(nest, outer, block.vars, Tile { rows: 1, vectors: VECTORS, ..block.tile }),
                false => band.jam(nest, outer, block.vars[0], CHAINS),
            };
            Some(Vec::new())
        })?;
        // Where the loop bounds a triangle, the results on its edge wait for each other.
        let bounds = |&id: &LoopId| nest.symbols.loops(&nest.at(id).last).contains(free);
        let (together, waits) = (together?, self.loops().iter().any(bounds));
        let is_behind = -&block.ends[3 - side] + nest.symbols.counter(together.var) - 1;
        let change = |band| Some(if waits { together.only_where(is_behind, band) } else { together }.into());
        Some(otherwise.apply(target, self.var(free), change)?.nodes)
    }

    /// One block of the product, which packs the operand that lies along the vectors.
    fn block(
        &self,
        schedule: Schedule,
        product: &Product,
        strips: [LoopId; 2],
        vars: [LoopId; 3],
    ) -> Option<Vec<Tree>> {
        let (&Product { across, along, terms, tile, .. }, target) = (product, &|leaf: &Leaf| self.is_kernel(leaf));
        let schedule = schedule.arrange(target, &[across, along, terms].map(|id| self.var(id)))?;
        let kernel = schedule.leaves().first()?.leaf.clone();
        let values = self.operands(&kernel, across, along);
        let loops = if self.is_dense(&kernel, &values, along) { [terms, along] } else { [along, terms] };
        let loops = loops.map(|id| Band::new(self.var(id), id, Vec::new()));
        let panel = Some(tile.vectors * tile.lanes);
        let layout = Buffer { array: Array::Value(*values.first()?), axes: strips.to_vec(), panel };
        let nodes = pack(self.nest, schedule.nodes, target, &values, &layout, &loops)?;
        let outer =
            LoopSet::of(kernel.at.keys().copied().filter(|var| self.loops().iter().all(|&id| self.var(id) != *var)));
        let (packs, schedule) = (&|leaf: &Leaf| leaf.exports == values, Schedule { nodes, homes: Vec::new() });
        let schedule = self.tile_within(outer, schedule, packs, along, vars, Tile { rows: 1, ..tile })?;
        Some(self.tile_within(outer, schedule, target, across, vars, tile)?.nodes)
    }
}
