//! The memory of a steered nest while it is walked: what it holds, what lies on what, and what has been touched.

use crate::nests::dice::Dice;
use std::collections::BTreeMap;
use std::ops::Range;

/// How many values are drawn for each array. Further elements repeat them.
pub const PERIOD: i64 = 16;
/// The subscript of the first of those values.
pub const FIRST: i64 = -2;

/// An element. An array without a table has only row 0.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Cell {
    pub array: usize,
    pub row: i64,
    pub index: i64,
}

/// An array and one of its rows.
pub type Row = (usize, i64);

/// Which arrays lie on others.
#[derive(Clone, Default)]
pub struct Overlaps {
    /// Where element 0 of a row is.
    pub rows: BTreeMap<Row, Cell>,
    /// A table, and the entry of another table that is its entry 0.
    pub table: Option<(usize, Row)>,
}

#[derive(Default)]
pub struct Contents {
    drawn: Vec<Vec<i64>>,
    pub overlaps: Overlaps,
    /// The rows that the nest has replaced, each with the array that took its place.
    replaced: BTreeMap<Row, usize>,
    held: BTreeMap<Cell, i128>,
    /// The elements that were loaded before anything was stored to them.
    pub inputs: Vec<(Cell, i64)>,
    stores: Vec<Cell>,
    set_rows: Vec<Row>,
    /// What has been touched: elements of each row, and entries of each table.
    pub elements: BTreeMap<Row, Range<i64>>,
    pub entries: BTreeMap<usize, Range<i64>>,
}

impl Contents {
    pub fn new(drawn: Vec<Vec<i64>>, overlaps: Overlaps) -> Contents {
        Contents { drawn, overlaps, ..Contents::default() }
    }

    pub fn load(&mut self, cell: Cell) -> i128 {
        let cell = self.touch(cell);
        *self.held.entry(cell).or_insert_with(|| {
            let value = self.drawn[cell.array][(cell.row + cell.index - FIRST).rem_euclid(PERIOD) as usize];
            self.inputs.push((cell, value));
            value.into()
        })
    }

    pub fn store(&mut self, cell: Cell, value: i128) {
        let cell = self.touch(cell);
        self.stores.push(cell);
        self.held.insert(cell, value);
    }

    pub fn set_row(&mut self, Cell { array, row, .. }: Cell, new: usize) {
        let entry = match self.overlaps.table {
            Some((table, (host, first))) if table == array => (host, first + row),
            _ => (array, row),
        };
        widen(self.entries.entry(entry.0).or_default(), entry.1);
        self.set_rows.push(entry);
        self.replaced.insert(entry, new);
    }

    /// Returns where the element really is.
    fn touch(&mut self, Cell { array, row, index }: Cell) -> Cell {
        widen(self.entries.entry(array).or_default(), row);
        let (array, row) = self.replaced.get(&(array, row)).map_or((array, row), |&new| (new, 0));
        let start = self.overlaps.rows.get(&(array, row)).copied().unwrap_or(Cell { array, row, index: 0 });
        let cell = Cell { index: start.index + index, ..start };
        widen(self.elements.entry((cell.array, cell.row)).or_default(), cell.index);
        cell
    }

    /// Fresh contents in which one more store that has run hits something that was loaded. Blind overlaps would mostly
    /// pair what the nest does not use.
    pub fn aimed(&self, is_table: impl Fn(usize) -> bool, dice: &mut Dice) -> Option<Contents> {
        // Each array has the same odds, however many of its elements were touched.
        let mut any_of = |mut cells: Vec<Cell>| {
            let mut arrays: Vec<usize> = cells.iter().map(|cell| cell.array).collect();
            arrays.sort_unstable();
            arrays.dedup();
            let array = dice.pick_any(&arrays)?;
            cells.retain(|cell| cell.array == array);
            let early = dice.pick(&[1, 3, cells.len()]).min(cells.len());
            dice.pick_any(&cells[..early])
        };
        let loads = self.inputs.iter().map(|input| input.0);
        let mut overlaps = self.overlaps.clone();
        if let (Some(&(table, row)), None) = (self.set_rows.first(), overlaps.table)
            && let Some(host) = any_of(loads.clone().filter(|cell| is_table(cell.array)).collect())
        {
            overlaps.table = Some((table, (host.array, host.row + 1 - row)));
            return Some(Contents::new(self.drawn.clone(), overlaps));
        }
        let is_host = |cell: &Cell| overlaps.rows.values().any(|host| (host.array, host.row) == (cell.array, cell.row));
        let store = any_of(self.stores.iter().copied().filter(|cell| !is_host(cell)).collect())?;
        let load = any_of(loads.filter(|cell| (cell.array, cell.row) != (store.array, store.row)).collect())?;
        overlaps.rows.insert((store.array, store.row), Cell { index: load.index - store.index, ..load });
        Some(Contents::new(self.drawn.clone(), overlaps))
    }
}

fn widen(span: &mut Range<i64>, at: i64) {
    *span = if span.is_empty() { at..at + 1 } else { span.start.min(at)..span.end.max(at + 1) };
}
