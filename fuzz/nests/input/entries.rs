//! What the tables of a ragged nest hold.

use super::Mishap;
use super::walk::{self, Footprint};
use crate::nests::dice::Dice;
use crate::nests::model::{Entries, Nest, Ty};

/// The entries of each array, which repeat. An array of data has none.
#[derive(Clone, Default)]
pub struct Tables(Vec<Vec<i64>>);

/// The subscript of a table's first entry.
const FIRST: i64 = -2;
/// The most elements that one row of a table has.
pub const MOST_FIELDS: i64 = 4;
/// The longest loop whose entries do not repeat.
const LONGEST: i64 = 1200;

impl Tables {
    /// Draws the entries and walks the nest with them. Returns `None` if it is not defined for them.
    pub fn with_footprints(
        nest: &Nest,
        parameters: &[i64],
        iterations: u32,
        mishap: Option<Mishap>,
        dice: &mut Dice,
    ) -> Option<(Tables, Vec<Footprint>)> {
        let size = |level: usize| parameters[level].clamp(0, LONGEST);
        let rows = (0..nest.sizes.len()).map(size).max()?;
        let is_odd = mishap == Some(Mishap::Entries);
        let mut table = |entries| draw(entries, MOST_FIELDS * (rows + 4), size, is_odd && dice.percent(70), dice);
        let tame = Tables(nest.arrays.iter().map(|array| array.entries.map_or(Vec::new(), &mut table)).collect());
        let walk = |tables: &Tables| walk::footprints(nest, parameters, tables, iterations, false).ok();
        if mishap == Some(Mishap::Overwrite) {
            // Any entry may have become one of the small numbers that the nest stores.
            let all = [[2, 2], [5, 5], [2, 5], [5, 2]].map(|stored| tame.all_like(&stored));
            let footprints = all.iter().try_fold(walk(&tame)?, |sum, tables| Some(joined(sum, walk(tables)?)))?;
            return Some((tame, footprints));
        }
        let victims: Vec<_> = (0..nest.arrays.len()).filter(|&id| nest.arrays[id].entries.is_some()).collect();
        let Some(id) = dice.pick_any(&victims).filter(|_| is_odd && dice.percent(60)) else {
            return walk(&tame).map(|footprints| (tame, footprints));
        };
        let (mut wild, array) = (tame.clone(), &nest.arrays[id]);
        let (at, is_extreme) = ((dice.range(0..=rows) - FIRST) as usize, dice.percent(50));
        wild.0[id][at] = if is_extreme { extreme(array.ty, dice) } else { tame.0[id][at] + far(array.ty) };
        // A row that is too long for the walk ends at a bounds check.
        let is_stopped = !is_extreme
            && matches!(array.entries, Some(Entries::Lengths(_) | Entries::Starts(_)))
            && nest.arrays.iter().all(|array| array.checked || !array.holds.is_empty());
        walk(&wild).or_else(|| walk(&tame).filter(|_| is_stopped)).map(|footprints| (wild, footprints))
    }

    pub fn get(&self, array: usize, index: i64) -> i64 {
        self.0[array][self.slot(array, index)]
    }

    pub fn get_mut(&mut self, array: usize, index: i64) -> &mut i64 {
        let slot = self.slot(array, index);
        &mut self.0[array][slot]
    }

    fn slot(&self, array: usize, index: i64) -> usize {
        index.wrapping_sub(FIRST).rem_euclid(self.0[array].len() as i64) as usize
    }

    fn all_like(&self, entries: &[i64]) -> Tables {
        Tables(self.0.iter().map(|own| entries.repeat(own.len() / entries.len())).collect())
    }
}

/// Odd entries are negative, or out of order, or beyond the size that they belong to.
fn draw(entries: Entries, count: i64, size: impl Fn(usize) -> i64, is_odd: bool, dice: &mut Dice) -> Vec<i64> {
    let (low, high) = match entries {
        Entries::Lengths(level) => (0, size(level)),
        Entries::Starts(level) => (0, size(level).min(6)),
        Entries::Offsets => (-3, 3),
        Entries::Steps => (0, 3),
    };
    let (pattern, same) = (dice.below(10), dice.range(low..=high));
    let mut entry = || match pattern {
        _ if is_odd && dice.one_in(6) => dice.pick(&[-1, -1, -3, 0, high + 1, high + 4]),
        0 => same,
        // One long row among short ones, and a few empty ones among long ones.
        1 if dice.one_in(12) => high,
        1 => dice.range(0..=1),
        2 if dice.one_in(5) => 0,
        3..5 => dice.range(low..=high),
        _ => dice.range(if low < 0 { low } else { (high + 1) / 2 }..=high),
    };
    let mut sum = 0;
    let mut next = || {
        sum = entry() + if matches!(entries, Entries::Starts(_)) { sum } else { 0 };
        sum
    };
    (0..count).map(|_| next()).collect()
}

/// A number at an edge of the type, or of the 32 bits that the guard takes entries to fit.
fn extreme(ty: Ty, dice: &mut Dice) -> i64 {
    let edge = dice.pick(&[ty.lowest(), ty.highest(), 1 << 31, -(1 << 31), (1 << 31) - 256, 1 << 32, 1 << 62]);
    (edge + i128::from(dice.range(-2..=2))) as i64
}

/// Beyond every array, but no subscript overflows with it.
fn far(ty: Ty) -> i64 {
    match ty.bits() {
        ..=16 => 1 << 14,
        32 => 1 << 17,
        _ => 1 << 40,
    }
}

fn joined(mut all: Vec<Footprint>, others: Vec<Footprint>) -> Vec<Footprint> {
    for (rows, others) in all.iter_mut().zip(others) {
        rows.resize(rows.len().max(others.len()), 0..0);
        for (row, other) in rows.iter_mut().zip(others).filter(|(_, other)| !other.is_empty()) {
            *row = if row.is_empty() { other } else { row.start.min(other.start)..row.end.max(other.end) };
        }
    }
    all
}
