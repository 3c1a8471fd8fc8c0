//! Places arrays in the driver's regions.
//!
//! An array gets only the elements that the nest touches, and a region starts or ends at a page that nothing may
//! touch, so a load that the original would not make is likely to fault.

use super::{Mishap, entries::Tables, walk::Footprint};
use crate::nests::dice::Dice;
use crate::nests::model::{Array, Family, Layout, MAX_ARRAYS, Nest, Ty};
use std::ops::Range;

/// The size of the driver's largest region.
pub const REGION_BYTES: i64 = 2 << 20;

/// A byte offset into a region, or a plain number if the region is `NUMBER`.
pub type Address = [i64; 2];
pub const NUMBER: i64 = -1;

/// Each array has a region for its elements and, `MAX_ARRAYS` further on, one for its table.
#[derive(Default)]
pub struct Memory {
    pub regions: [Region; 2 * MAX_ARRAYS],
    pub pointers: [Address; MAX_ARRAYS],
    pub lengths: [i64; MAX_ARRAYS],
    /// Where to write what, and how many bytes, after the regions are filled.
    pub pokes: Vec<(Address, Address, i64)>,
}

#[derive(Clone, Copy, Default)]
pub struct Region {
    pub bytes: i64,
    /// One of the driver's patterns, and where in it to start.
    pub fill: i64,
    pub phase: i64,
    pub at_end: bool,
}

impl Region {
    pub fn new(bytes: i64, nest: &Nest, array: usize, mishap: Option<Mishap>, dice: &mut Dice) -> Region {
        Region { bytes, fill: fill(nest, array, mishap, dice), phase: dice.range(0..=4000), at_end: dice.percent(65) }
    }
}

/// An array on its way into a region. All positions are in bytes from the origin of that region.
struct Block {
    region: usize,
    /// Where each row has its element 0, and its length. An array without a table has one row.
    rows: Vec<(i64, i64)>,
    span: Range<i64>,
    /// Where the table is, if it shares the region.
    table: Option<i64>,
}

impl Memory {
    /// Returns `None` if the arrays do not fit.
    pub fn lay_out(
        nest: &Nest,
        parameters: &[i64],
        tables: &Tables,
        footprints: &[Footprint],
        mishap: Option<Mishap>,
        dice: &mut Dice,
    ) -> Option<Memory> {
        let touched: Vec<usize> = (0..nest.arrays.len()).filter(|&id| !footprints[id].is_empty()).collect();
        let victim = dice.pick_any(&touched);
        let block = |id: usize| {
            let struck = mishap.filter(|_| victim == Some(id) || dice.percent(25));
            Block::new(nest, id, &footprints[id], struck, dice)
        };
        let mut blocks: Vec<Block> = (0..nest.arrays.len()).map(block).collect();
        match mishap {
            Some(Mishap::Overlap) => overlap(nest, &mut blocks, dice),
            Some(Mishap::Overwrite) => overwrite(nest, &mut blocks, dice),
            _ => {}
        }
        let mut memory = Memory::default();
        for region in 0..blocks.len() {
            let members = || blocks.iter().enumerate().filter(|(_, block)| block.region == region);
            let Some(start) = members().map(|(_, block)| block.span.start).min() else { continue };
            let end = members().map(|(_, block)| block.span.end).max()?;
            let unit = members().map(|(id, _)| nest.arrays[id].ty.bytes()).max()?;
            let start = start - start.rem_euclid(unit);
            let bytes = end - start + (-end).rem_euclid(unit);
            memory.regions[region] = Region::new(bytes, nest, region, mishap, dice);
            for (id, block) in members() {
                memory.place(nest, parameters, id, block, start);
                memory.write_entries(nest, tables, id, block, start);
            }
        }
        memory.regions.iter().all(|region| region.bytes <= REGION_BYTES).then_some(memory)
    }

    fn place(&mut self, nest: &Nest, parameters: &[i64], id: usize, block: &Block, start: i64) {
        let array = &nest.arrays[id];
        let address = |position: i64| [block.region as i64, position - start];
        if let Layout::Flat | Layout::Grid(_) = array.layout {
            let (origin, length) = block.rows[0];
            self.pointers[id] = address(origin);
            self.lengths[id] = if let Layout::Grid(width) = array.layout { length / width } else { length };
            for (field, var) in (0..length).zip(&array.holds) {
                let value = var.ty.wrap(parameters[var.id].into()) as i64;
                self.pokes.push((address(origin + field * array.ty.bytes()), [NUMBER, value], array.ty.bytes()));
            }
            return;
        }
        let (word, entry) = (nest.target.size_ty().bytes(), entry_bytes(nest, array));
        self.lengths[id] = block.rows.len() as i64;
        self.regions[MAX_ARRAYS + id] = Region { bytes: self.lengths[id] * entry, at_end: true, ..Region::default() };
        self.pointers[id] = block.table.map_or([(MAX_ARRAYS + id) as i64, 0], address);
        let [region, table] = self.pointers[id];
        for (row, &(origin, length)) in (0..).zip(&block.rows) {
            // A row that nothing touches is dangling.
            let pointer = if length == 0 { [NUMBER, 8] } else { address(origin) };
            self.pokes.push(([region, table + row * entry], pointer, word));
            if array.checked {
                self.pokes.push(([region, table + row * entry + word], [NUMBER, length], word));
            }
        }
    }

    fn write_entries(&mut self, nest: &Nest, tables: &Tables, id: usize, block: &Block, start: i64) {
        let (array, unit) = (&nest.arrays[id], nest.arrays[id].ty.bytes());
        for position in block.span.clone().step_by(unit as usize).filter(|_| array.entries.is_some()) {
            let entry = array.ty.wrap(tables.get(id, (position - block.rows[0].0) / unit).into());
            self.pokes.push(([block.region as i64, position - start], [NUMBER, entry as i64], unit));
        }
    }

    pub fn encode(&self, words: &mut Vec<i64>) {
        words.extend(
            self.regions.iter().flat_map(|region| [region.bytes, region.fill, region.phase, region.at_end.into()]),
        );
        words.extend(self.pointers.as_flattened());
        words.extend(self.pokes.iter().flat_map(|(to, value, bytes)| [to[0], to[1], value[0], value[1], *bytes]));
    }

    pub fn describe(&self, nest: &Nest) -> String {
        let show = |[region, offset]: Address| match region {
            NUMBER => offset.to_string(),
            _ => format!("region {region} + {offset}"),
        };
        let mut text = String::new();
        for id in 0..nest.arrays.len() {
            let [region, _] = self.pointers[id];
            let bytes = self.regions.get(region as usize).map_or(0, |region| region.bytes);
            text += &format!("a{id} = {} (of {bytes} bytes), length {}", show(self.pointers[id]), self.lengths[id]);
            let pokes = self.pokes.iter().filter(|poke| poke.0[0] == region).take(24);
            let held: Vec<String> = pokes.map(|(to, value, _)| format!("{} at {}", show(*value), to[1])).collect();
            text += &if held.is_empty() { "\n".into() } else { format!(", holding {}\n", held.join(", ")) };
        }
        text
    }
}

fn entry_bytes(nest: &Nest, array: &Array) -> i64 {
    nest.target.size_ty().bytes() * if array.checked { 2 } else { 1 }
}

/// The number of one of the driver's patterns. Few distinct values give ties and zeros; only zeros skip whole loops.
fn fill(nest: &Nest, array: usize, mishap: Option<Mishap>, dice: &mut Dice) -> i64 {
    let ty = nest.arrays[array].ty.part();
    match mishap {
        Some(Mishap::Skips { .. }) if !nest.arrays[array].written => {
            return if nest.style.overflows { 19 } else { dice.pick(&[0, 18]) };
        }
        Some(Mishap::Subnormals(_)) if ty.is_float() && dice.percent(50) => return 16 + i64::from(ty.bits() == 64),
        _ => {}
    }
    if nest.arrays[array].has_runs && dice.percent(75) {
        return dice.range(20..=22);
    }
    // Values that are multiplied in place would soon overflow unless they start small.
    let feeds_back = matches!(nest.family, Family::Solver | Family::Siblings) || mishap == Some(Mishap::Overlap);
    if ty.is_float() && nest.family.is_regular() && dice.percent(if feeds_back { 90 } else { 15 }) {
        return if ty.bits() == 32 { 10 } else { 11 };
    }
    if ty.is_float() && nest.style.only_compares && dice.percent(60) {
        return dice.pick(&[12, 14]) + i64::from(ty.bits() == 64);
    }
    let (any, few) = match ty {
        Ty::Float(32) => (6, 8),
        Ty::Float(_) => (7, 9),
        _ => (1, 2 + i64::from(ty.bytes().ilog2())),
    };
    dice.weighted(&[(55, any), (42, few), (if mishap == Some(Mishap::Short) { 25 } else { 3 }, 0)])
}

impl Block {
    fn new(nest: &Nest, id: usize, footprint: &Footprint, mishap: Option<Mishap>, dice: &mut Dice) -> Block {
        let array = &nest.arrays[id];
        let mut spans = footprint.clone();
        if array.layout != Layout::Table {
            spans.resize(1, 0..0);
        }
        if !array.holds.is_empty() {
            spans[0].start = 0;
        }
        if array.checked || array.layout == Layout::Table {
            // Usually the array is a whole rectangle, even if the nest touches only a triangle.
            let spare = if dice.percent(40) { dice.range(1..=40) } else { 0 };
            let widest = spans.iter().map(|span| span.end + spare).max().filter(|_| dice.percent(80));
            let ragged = if array.layout == Layout::Table && dice.percent(25) { 5 } else { 0 };
            for span in &mut spans {
                *span = span.start.min(0)..widest.unwrap_or(span.end) + dice.range(0..=ragged);
            }
        }
        if let (Layout::Grid(width), true) = (array.layout, array.checked) {
            spans[0].end += (-spans[0].end).rem_euclid(width);
        }
        // Running off an array that has no checks would be undefined, even if the reference drops the load as dead.
        if mishap == Some(Mishap::Short) && array.checked && array.holds.is_empty() && !footprint.is_empty() {
            let row = dice.below(spans.len());
            let needed = footprint[row].end.max(0);
            if array.layout == Layout::Table && dice.percent(25) {
                spans.truncate(row);
            } else {
                let part = dice.range(0..=needed);
                spans[row].end = dice.pick(&[needed - 1, needed - 1, part, part, 0]).max(spans[row].start).max(0);
            }
        }

        if nest.style.has_first_elements && array.layout == Layout::Flat && !array.checked {
            spans[0] = spans[0].start.min(0)..spans[0].end.max(1);
        }

        let mut order: Vec<usize> = (0..spans.len()).collect();
        match dice.below(4) {
            0 => order.reverse(),
            1 => dice.shuffle(&mut order),
            _ => {}
        }
        let (gap, unit) = (dice.pick(&[0, 0, 1, 4]), array.ty.bytes());
        let mut rows = vec![(0, 0); spans.len()];
        let mut next = 0;
        for row in order {
            rows[row] = ((next - spans[row].start) * unit, spans[row].end);
            next += spans[row].end - spans[row].start + gap;
        }
        if mishap == Some(Mishap::Rows) && rows.len() > 1 && !(nest.style.exclusive && array.written) {
            for _ in 0..dice.range(1..=2) {
                let (moved, (origin, length)) = (dice.below(rows.len()), dice.pick(&rows));
                rows[moved].0 = origin + unit * dice.pick(&[0, 0, 1, -1, length / 2, length - 1, 1 - length]);
            }
        }
        let ends = rows.iter().zip(&spans).map(|(row, span)| (row.0 + span.start * unit, row.0 + span.end * unit));
        let (start, end) = ends.reduce(|a, b| (a.0.min(b.0), a.1.max(b.1))).unwrap_or_default();
        Block { region: id, rows, span: start..end, table: None }
    }

    fn move_to(&mut self, region: usize, by: i64) {
        self.region = region;
        self.rows.iter_mut().for_each(|row| row.0 += by);
        self.span = self.span.start + by..self.span.end + by;
    }
}

/// Moves one array onto another, or right next to it.
fn overlap(nest: &Nest, blocks: &mut [Block], dice: &mut Dice) {
    let may_share = |&(moved, host): &(usize, usize)| {
        let (a, b) = (&nest.arrays[moved], &nest.arrays[host]);
        let bytes_alias = a.ty == Ty::Unsigned(8) && !b.ty.is_float();
        let in_use = |id: usize| !blocks[id].span.is_empty() && !nest.arrays[id].steers();
        moved != host
            && (a.ty == b.ty || bytes_alias)
            && (a.written || b.written) != nest.style.exclusive
            && in_use(moved)
            && in_use(host)
            && !(a.local || b.local)
    };
    let pairs: Vec<_> =
        (0..blocks.len()).flat_map(|a| (0..blocks.len()).map(move |b| (a, b))).filter(may_share).collect();
    let Some((moved, host)) = dice.pick_any(&pairs) else { return };
    let unit = nest.arrays[moved].ty.bytes();
    let (from, onto) = (&blocks[moved], &blocks[host]);
    let aligned = dice.pick(&onto.rows).0 - dice.pick(&from.rows).0;
    let (before, after) = (onto.span.start - from.span.end, onto.span.end - from.span.start);
    let near = aligned + unit * dice.range(-9..=9);
    let anywhere = unit * dice.range(before / unit..=after / unit);
    let by = dice.pick(&[
        aligned,
        aligned + unit,
        aligned - unit,
        near,
        near,
        anywhere,
        before,
        after,
        before + unit,
        after - unit,
    ]);
    blocks[moved].move_to(host, by);
}

/// Puts the struct of sizes, a table of entries, or the last length of a table of rows, where the nest stores.
fn overwrite(nest: &Nest, blocks: &mut [Block], dice: &mut Dice) {
    let ids = 0..blocks.len();
    let written: Vec<usize> = ids
        .clone()
        .filter(|&id| nest.arrays[id].written && nest.arrays[id].entries.is_none() && !blocks[id].span.is_empty())
        .collect();
    let Some(host) = dice.pick_any(&written) else { return };
    let array = &nest.arrays[host];
    let span = blocks[host].span.clone();
    let has_lengths = array.checked && matches!(array.layout, Layout::Held | Layout::Table);
    if has_lengths && array.ty == nest.target.size_ty() && dice.percent(60) {
        let table = span.start + array.ty.bytes() - blocks[host].rows.len() as i64 * entry_bytes(nest, array);
        blocks[host].table = Some(table);
        blocks[host].span.start = table;
    } else if let Some(sizes) = ids.clone().find(|&id| nest.arrays[id].steers() && nest.arrays[id].ty == array.ty) {
        let unit = array.ty.bytes();
        let anywhere = unit * dice.range(span.start / unit..=span.end / unit - 1);
        blocks[sizes].move_to(host, dice.pick(&[span.start, anywhere, anywhere]));
    }
}
