//! Products: groups in which each operand ignores a loop, whatever is computed. A tile of results stays in registers
//! while packed blocks of the operands pass, and each result takes its terms in the written order.

use super::Vectors;
use super::recipes::{ScheduleBuilder, StorageOptions};
use super::stride::Stride;
use crate::model::{Access, Array, Band, Buffer, Leaf, LoopId, LoopSet, Schedule, Statement, ValueId, unique};
use crate::schedule::{Tile, pack, place_loops};
use itertools::Itertools;

/// The terms of one block. A tile's results are loaded and stored once for so many.
const TERMS: i128 = 128;
/// The bytes of the block of the operand that lies along the vectors, which the second-level cache is to keep.
const BLOCK_BYTES: i128 = 240 << 10;
/// Both are so many times as large with AVX-512, whose processors have the cache for it.
const WIDE_SCALE: i128 = 2;
/// The rows of a block of the other operand, unless that block is the outer one.
const ROWS: i128 = 48;
/// What the blocks may take together with one of results that have no home.
const ALL_BYTES: i128 = 900 << 10;

#[derive(Clone, Copy, Debug)]
pub struct Product {
    /// The loops of the tile's rows and vectors, and the loop over the terms.
    pub across: LoopId,
    pub along: LoopId,
    pub terms: LoopId,
    pub tile: Tile,
    /// Whether the operand that goes with the rows is packed too.
    pub packs_rows: bool,
    /// Whether its operands are its own earlier results.
    pub is_solve: bool,
    /// Whether several of its sums then run side by side on the diagonal.
    pub overlaps_chains: bool,
    /// Whether all else in its loops runs ahead of it; see `in_place`.
    pub runs_last: bool,
    pub vector_bytes: i128,
}

impl ScheduleBuilder<'_> {
    pub fn statements(&self) -> impl Iterator<Item = &Statement> {
        self.nest.groups[self.group].statements.iter()
    }

    /// The loops that choose the results, if all stores agree on them.
    pub fn result_loops(&self) -> Option<LoopSet> {
        let stores = self.statements().filter(|statement| statement.is_store());
        stores.map(|store| place_loops(self.nest, store)).all_equal_value().ok()?
    }

    /// The largest tile whose results and operands fit the registers.
    /// `is_one_step` says that a single instruction adds a term to a result.
    pub fn tile_for(&self, vectors: Vectors, has_rows: bool, is_one_step: bool) -> Option<Tile> {
        let stores = self.statements().filter(|statement| statement.is_store()).collect_vec();
        // Of several stores to one element, the last has the result.
        let stores = stores
            .into_iter()
            .rev()
            .unique_by(|store| (store.scalar(), store.accesses().first().map(|it| &it.address)));
        let stored = unique(
            stores.map(|store| (store.uses(&self.nest.symbols).last().copied(), self.nest.type_of(store.like).bytes)),
        );
        let (results, bytes) = (stored.len() as i128, i128::from(stored.iter().map(|(_, bytes)| *bytes).max()?));
        let lanes = Some(vectors.bytes / bytes.max(1)).filter(|&lanes| lanes >= 2 && lanes.count_ones() == 1)?.min(32);
        let (rows, wide) = match (has_rows, vectors.registers / results) {
            (false, registers) => (1, (registers / 4).clamp(1, 4)),
            (true, 32..) => (8, 3),
            // Several results have several operands too.
            (true, 16..) if results > 1 => (4, 2),
            (true, 16..) if is_one_step => (4, 3),
            // A term needs a register until it is added.
            (true, 16..) => (6, 2),
            (true, 8..) => (2, 2),
            _ => (2, 1),
        };
        Some(Tile { rows, vectors: wide, lanes })
    }

    /// The values that the group takes from work which ignores one loop and follows another.
    pub fn operands(&self, leaf: &Leaf, ignored: LoopId, followed: LoopId) -> Vec<ValueId> {
        let (still, constant) = (leaf.invariants(self.nest, ignored), leaf.invariants(self.nest, followed));
        let users = leaf.statements(&self.nest.groups).filter(|(_, statement)| !still.contains(&statement.value));
        let used = users.flat_map(|(_, statement)| statement.uses(&self.nest.symbols));
        unique(used.filter(|value| still.contains(value) && !constant.contains(value)))
    }

    /// The values that the group takes from just ahead of its innermost loop `along`, and cannot compute again.
    pub fn imported_factors(&self, leaf: &Leaf, along: LoopId) -> Vec<ValueId> {
        let (nest, around) = (self.nest, self.loops().strip_suffix(&[along]));
        let ahead = nest.groups[..self.group].iter().filter(|group| Some(&group.loops[..]) == around);
        let imports = leaf.imports(&nest.groups, &nest.symbols);
        ahead.flat_map(|group| &group.statements).map(|one| one.value).filter(|it| imports.contains(it)).collect()
    }

    /// `order` has the batch loops, and then those of the product.
    pub fn block_product(
        &self,
        mut schedule: Schedule,
        order: &[LoopId],
        product: &Product,
        storage: StorageOptions,
    ) -> Option<Schedule> {
        let (nest, target) = (self.nest, &|leaf: &Leaf| self.is_kernel(leaf));
        let &Product { across, along, terms, tile, packs_rows, .. } = product;
        let kernel = schedule.leaves().iter().find(|placed| target(placed.leaf))?.leaf.clone();
        let (of_columns, of_rows) = (self.operands(&kernel, across, along), self.operands(&kernel, along, across));
        let bytes = |values: &[ValueId]| {
            values.iter().map(|&value| i128::from(nest.type_of(nest.like(Array::Value(value))).bytes)).sum::<i128>()
        };
        let mut homeless = bytes(&self.waiting_values(&schedule, terms));
        for scalar in unique(self.statements().filter_map(Statement::scalar)) {
            match self
                .dense_home(scalar, along)
                .filter(|store| storage.uses_homes && schedule.homes.iter().all(|home| home.1 != *store))
            {
                Some(store) => schedule = schedule.home(scalar, store),
                None => homeless += i128::from(nest.type_of(nest.scalars[scalar.0].like).bytes),
            }
        }
        let scale = if product.vector_bytes == 64 { WIDE_SCALE } else { 1 };
        let (width, depth) = (tile.vectors * tile.lanes, self.strip.unwrap_or(scale * TERMS));
        let multiple = |wanted: i128, unit: i128| (self.strip.unwrap_or(wanted) / unit).max(1) * unit;
        let side = |values: &[ValueId]| (BLOCK_BYTES / TERMS / bytes(values).max(1)).min(512);
        // The loop of an operand that is overwritten, whose blocks are packed only once.
        let once = self.overwritten(terms).map(|(_, id)| id).filter(|_| product.runs_last);
        // Its blocks are the outer ones, and so are those of factors that are worked out only once.
        let factors = self.imported_factors(&kernel, along);
        let outer = once.or((!factors.is_empty()).then_some(across));
        let columns = multiple(side(&of_columns), width);
        let rows =
            multiple(if outer == Some(across) { side(&[factors, of_rows.clone()].concat()) } else { ROWS }, tile.rows);
        let [wide, high, deep, short, tall, panel, vector] = schedule.fresh()?;
        let room = ALL_BYTES - depth * (columns * bytes(&of_columns) + rows * bytes(&of_rows));
        let results = (homeless > 0).then(|| (across, high, multiple(room / columns / homeless, rows)));
        let strips = [Some((along, wide, columns)), results, Some((terms, deep, depth)), Some((across, short, rows))];
        let mut strips = strips.into_iter().flatten().collect_vec();
        if outer.is_some() {
            strips.sort_by_key(|&(id, ..)| (id != terms, Some(id) != outer));
        }
        let mut others = Vec::new();
        if product.runs_last {
            (schedule, others) = schedule.set_apart(target, LoopId::variable(0))?;
        }
        for &(id, var, length) in &strips {
            schedule = schedule.apply(target, self.var(id), |band| Some(band.strip(var, length).into()))?;
        }
        let (batch, core) = order.split_at(order.len() - 3);
        let blocks = strips.iter().map(|&(_, var, _)| var).collect_vec();
        let order =
            batch.iter().map(|&id| self.var(id)).chain(blocks.clone()).chain(core.iter().map(|&id| self.var(id)));
        schedule = schedule.arrange(target, &order.collect_vec())?;

        let packed =
            |schedule: Schedule, inside, values: &[ValueId], id: LoopId, strip, tile: Tile, is_panelled: bool| {
                let is_dense = self.is_dense(&kernel, values, id);
                let loops =
                    if is_dense { [terms, id] } else { [id, terms] }.map(|id| Band::new(self.var(id), id, Vec::new()));
                let (axes, panel_width) = if is_panelled {
                    (vec![deep, strip], Some(tile.vectors * tile.lanes))
                } else {
                    (vec![strip, deep], None)
                };
                let layout = Buffer { array: Array::Value(*values.first()?), axes, panel: panel_width };
                let schedule = schedule.apply(target, inside, |mut band| {
                    band.body = pack(nest, std::mem::take(&mut band.body), target, values, &layout, &loops)?;
                    Some(band.into())
                })?;
                if is_panelled {
                    self.tile(schedule, &|leaf| leaf.exports == values, id, [tall, panel, vector], tile)
                } else {
                    Some(schedule)
                }
            };
        let inside = if outer.is_some() { wide } else { deep };
        schedule = packed(schedule, inside, &of_columns, along, wide, Tile { rows: 1, ..tile }, true)?;
        if packs_rows {
            let is_panelled = self.is_dense(&kernel, &of_rows, across);
            schedule = packed(
                schedule,
                short,
                &of_rows,
                across,
                short,
                Tile { rows: 1, vectors: 1, lanes: tile.rows },
                is_panelled,
            )?;
        }
        schedule = self.tile(schedule, target, across, [tall, panel, vector], tile)?;
        if once.is_none() {
            return schedule.put_ahead(target, blocks[0], others);
        }
        let starts = self.starts(others, terms, [deep, blocks[1]])?;
        schedule.put_ahead(target, blocks[1], starts.of_terms)?.put_ahead(target, blocks[2], starts.of_operands)
    }

    /// The values of each result that are worked out ahead of its terms, and used behind them.
    fn waiting_values(&self, schedule: &Schedule, terms: LoopId) -> Vec<ValueId> {
        let (nest, Some(around)) = (self.nest, self.loops().strip_suffix(&[terms])) else { return Vec::new() };
        let ahead = nest.groups[..self.group].iter().filter(|group| group.loops == around);
        let ahead = ahead.flat_map(|group| &group.statements).map(|statement| statement.value).collect_vec();
        let behind = schedule.leaves().into_iter().filter(|placed| placed.leaf.group > self.group);
        let imports = behind.flat_map(|placed| placed.leaf.imports(&nest.groups, &nest.symbols));
        unique(imports.filter(|value| ahead.contains(value)))
    }

    /// Whether all that the group loads from memory stands still along a loop, or lies side by side.
    pub fn is_contiguous(&self, id: LoopId) -> bool {
        let is_dense = |access: &Access| matches!(Stride::of(&self.nest.symbols, access, id), Stride::Constant(bytes) if bytes <= access.bytes.into());
        self.statements().flat_map(Statement::accesses).all(is_dense)
    }

    /// Whether most of the loads behind some values walk memory in order along a loop.
    pub fn is_dense(&self, leaf: &Leaf, values: &[ValueId], id: LoopId) -> bool {
        let slice = leaf.slice(self.nest, values.to_vec());
        let accesses = slice.iter().filter_map(|&value| self.nest.statement(value)).flat_map(Statement::accesses);
        let strides =
            accesses.map(|access| Stride::of(&self.nest.symbols, access, id)).filter(|stride| !stride.is_zero());
        strides.map(|stride| if matches!(stride, Stride::Constant(..=32)) { 1 } else { -1 }).sum::<i32>() > 0
    }
}
