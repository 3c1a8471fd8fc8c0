//! Inputs for a steered nest.
//!
//! Each array gets the elements from the first that the nest touches to the last, against a page that nothing may
//! touch. An array or a row that the nest never touches is a dangling pointer.

use super::contents::{Cell, Contents, FIRST, Overlaps, PERIOD, Row};
use super::memory::{Address, Memory, NUMBER, REGION_BYTES, Region};
use super::{Input, Mishap, walk};
use crate::nests::dice::Dice;
use crate::nests::model::{Control, Layout, MAX_ARRAYS, Nest, Role, Ty};
use std::collections::BTreeMap;

/// A limit that no loop reaches.
const FAR: i64 = 500;
/// How many loop iterations a run may take.
const ITERATIONS: u32 = 1000;
const DANGLING: Address = [NUMBER, 64];

/// Returns `None` if the nest is not defined for what was drawn.
pub fn input(nest: &Nest, dice: &mut Dice) -> Option<Input> {
    // A calm input lets the guard choose the copy, and a rough one ends the nest before it has made all its loads.
    let (oddity, bias) = (dice.pick(&[2, 4, 10, 1000]), dice.pick(&[0, 1, 1 << 31, 1 << 31, -1]));
    let mut draw = |control, index| draw(control, index, oddity, bias, dice);
    let parameter = |role| if let Role::Control(control) = role { draw(control, 0) } else { 0 };
    let mut parameters: Vec<i64> = nest.vars.iter().map(|var| var.1).map(parameter).collect();
    let controls = nest.arrays.iter().filter_map(|array| array.control);
    let mut drawn: Vec<Vec<i64>> =
        controls.map(|control| (FIRST..FIRST + PERIOD).map(|index| draw(control, index)).collect()).collect();
    for _ in 0..dice.pick(&[0, 0, 0, 1, 2]) {
        let (parameter, array) = (dice.below(nest.vars.len()), dice.below(2 * drawn.len().max(1)));
        let (var, role) = nest.vars[parameter];
        match drawn.get_mut(array) {
            Some(values) => make_extreme(&mut values[(dice.pick(&[0, 0, 0, 1, 2, 3]) - FIRST) as usize], var.ty, dice),
            None if role.is_parameter() => make_extreme(&mut parameters[parameter], var.ty, dice),
            None => {}
        }
    }
    let mut contents = Contents::new(drawn, Overlaps::default());
    walk::run(nest, &parameters, ITERATIONS, &mut contents).ok()?;
    let mut mishap = None;
    for _ in 0..dice.pick(&[0, 0, 1, 1, 1, 2]) {
        let Some(aimed) = contents.aimed(|id| nest.arrays[id].layout == Layout::Table, dice) else { break };
        (contents, mishap) = (aimed, Some(Mishap::Overwrite));
        walk::run(nest, &parameters, ITERATIONS, &mut contents).ok()?;
    }
    let memory = lay_out(nest, &contents, dice);
    memory.regions.iter().all(|region| region.bytes <= REGION_BYTES).then_some(Input { mishap, parameters, memory })
}

/// About one value in `oddity` is unusual.
fn draw(control: Control, index: i64, oddity: i64, bias: i64, dice: &mut Dice) -> i64 {
    let odd = dice.one_in(oddity);
    let range = match control {
        Control::Size if odd => -1..=2,
        Control::Size => 2..=5,
        Control::Limit if odd && dice.percent(75) => 0..=dice.pick(&[1, 5, 5, 5, 30]),
        Control::Limit => return FAR,
        Control::Flag => return (odd && dice.percent(75)).into(),
        Control::Small => 0..=dice.pick(&[2, 3, 4, 8]),
        Control::Pitch | Control::Index if odd => 0..=5,
        Control::Pitch => 12..=14,
        Control::Index => return index,
        Control::Bias => return bias,
        Control::Biased => return index - bias,
    };
    dice.range(range)
}

/// Moves a value near a power of two at which a sum, a product or a size in bytes overflows, or negates it.
fn make_extreme(value: &mut i64, ty: Ty, dice: &mut Dice) {
    let bits = ty.bits();
    let power = 1i64 << dice.pick(&[bits - 1, bits - 1, bits - 2, bits - 3, bits - 7, bits - 8, bits / 2, 31]);
    let power = if dice.one_in(3) { power.wrapping_neg() } else { power };
    let nearby = if dice.percent(50) { *value } else { dice.range(-1..=1) };
    *value = if dice.one_in(5) { value.wrapping_neg() } else { power.wrapping_add(nearby) };
}

fn lay_out(nest: &Nest, contents: &Contents, dice: &mut Dice) -> Memory {
    let mut memory = Memory::default();
    let word = nest.target.size_ty().bytes();
    let unit = |array: usize| nest.arrays[array].ty.bytes();
    let mut origins: BTreeMap<Row, i64> = BTreeMap::new();
    for (&(array, row), span) in &contents.elements {
        let region = &mut memory.regions[array];
        origins.insert((array, row), region.bytes - span.start * unit(array));
        let bytes = region.bytes + (span.end - span.start) * unit(array);
        *region = Region::new(bytes, nest, array, None, dice);
    }
    let address = |Cell { array, row, index }| {
        origins.get(&(array, row)).map_or(DANGLING, |origin| [array as i64, origin + index * unit(array)])
    };
    let start =
        |array, row| address(*contents.overlaps.rows.get(&(array, row)).unwrap_or(&Cell { array, row, index: 0 }));
    for (id, array) in nest.arrays.iter().enumerate() {
        memory.pointers[id] = if array.layout == Layout::Flat { start(id, 0) } else { DANGLING };
        let Some(rows) = contents.entries.get(&id).filter(|_| array.layout != Layout::Flat) else { continue };
        let (region, bytes) = ((MAX_ARRAYS + id) as i64, (rows.end - rows.start) * word);
        memory.regions[MAX_ARRAYS + id] = Region { bytes, at_end: dice.percent(60), ..Region::default() };
        memory.pointers[id] = [region, -rows.start * word];
        memory.pokes.extend(rows.clone().map(|row| ([region, (row - rows.start) * word], start(id, row), word)));
    }
    if let Some((table, (host, first))) = contents.overlaps.table {
        let [region, offset] = memory.pointers[host];
        memory.pointers[table] = [region, offset + first * word];
    }
    memory
        .pokes
        .extend(contents.inputs.iter().map(|&(cell, value)| (address(cell), [NUMBER, value], unit(cell.array))));
    memory
}
