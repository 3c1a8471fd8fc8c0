//! Chooses sizes, pitches and the other parameters of a nest.

use super::{Mishap, Shape};
use crate::nests::dice::Dice;
use crate::nests::model::{Nest, Role, Ty};

/// Whole pages lie between short rows of 4-byte elements at this distance.
const GAPPED_PITCH: i64 = 2048;

/// A value for each variable. Those that are no parameters get zero.
pub fn choose(nest: &Nest, shape: Shape, mishap: Option<Mishap>, dice: &mut Dice) -> Vec<i64> {
    let sizes = sizes(nest, shape, dice);
    let widest = sizes.iter().copied().filter(|size| *size < 200).max().unwrap_or(0);
    let level = dice.below(sizes.len());
    let enormous = mishap == Some(Mishap::Enormous);
    let edge = mishap == Some(Mishap::Edge);
    let mut values: Vec<i64> = Vec::new();
    for &(var, role) in &nest.vars {
        values.push(match role {
            Role::Size(own) if enormous && own == level && dice.percent(60) => huge(var.ty, dice),
            Role::Pitch(_) | Role::Offset(..) | Role::Knob(_) if enormous && dice.percent(40) => huge(var.ty, dice),
            Role::Size(level) => sizes[level],
            Role::Pitch(level) if mishap == Some(Mishap::Pitch) && dice.percent(65) => bad_pitch(sizes[level], dice),
            Role::Pitch(_) if mishap == Some(Mishap::Gaps) => GAPPED_PITCH + dice.pick(&[0, 0, 3]),
            Role::Pitch(level) if dice.percent(35) => sizes[level].max(0),
            Role::Pitch(level) => widest.max(sizes[level]) + dice.range(1..=6),
            Role::Offset(level, pitch) => {
                values[pitch].saturating_mul(1 - sizes[level]).clamp(0, 1 << 20) + dice.range(0..=2)
            }
            Role::Origin(level) if edge || dice.percent(30) => edge_origin(var.ty, sizes[level], dice),
            Role::Origin(_) => dice.range(0..=9),
            Role::Knob(_) if edge && dice.percent(70) => {
                let any = dice.range(0..=sizes[0].max(0) + 1);
                dice.pick(&[0, 1, 2, -1, any, any, any, var.ty.highest() as i64])
            }
            Role::Knob(usual) => usual,
            Role::Magnitude => magnitude(&sizes, dice),
            Role::Control(_) | Role::Index | Role::Cursor | Role::Scalar => 0,
        });
    }
    values
}

fn sizes(nest: &Nest, shape: Shape, dice: &mut Dice) -> Vec<i64> {
    let depth = nest.sizes.len();
    let margins = 2 * nest.style.margin;
    let tables = nest.has_tables();
    let range = match (shape, depth) {
        (Shape::Empty | Shape::Tiny, _) => 1..=4,
        (Shape::Wide, _) => 1..=dice.pick(&[20, 40, 70, 70]),
        (Shape::Skinny, _) => 1..=dice.pick(&[5, 12, 30]),
        (Shape::Broad, _) => 1..=dice.pick(&[5, 12, 24]),
        (Shape::Lengthy, _) => 1..=dice.pick(&[3, 9, 34]),
        (Shape::Vast, 2) => 430..=500,
        (Shape::Vast, _) => 120..=200,
        (Shape::Small, 2) => 3..=13,
        (Shape::Small, 3) => 2..=8,
        (Shape::Small, _) => 2..=5,
        (Shape::Large, 2) if tables => 64..=70,
        (Shape::Large, 2) => 20..=dice.pick(&[36, 36, 70]),
        (Shape::Large, _) => 16..=20,
        (Shape::Long, 2) => 2..=9,
        (Shape::Long, _) => 2..=3,
    };
    let mut sizes: Vec<i64> = (0..depth).map(|_| dice.range(range.clone())).collect();
    for size in sizes.iter_mut().filter(|_| shape == Shape::Wide) {
        if *size > 4 && dice.percent(35) {
            *size = (*size + 4) / 8 * 8 + dice.range(-1..=1);
        }
    }
    if dice.percent(25) {
        sizes = vec![sizes[0]; depth];
    }
    let level = dice.below(depth);
    if shape == Shape::Large && depth > 2 && (depth > 3 || dice.percent(65)) {
        for level in (level..level + depth - 2).map(|level| level % depth) {
            sizes[level] = dice.range(2..=4);
        }
    }
    if shape == Shape::Large && depth == 2 && dice.percent(if tables { 25 } else { 3 }) {
        // Longer than the strips that the plugin chooses by itself, and than the tables that it sorts on the stack.
        sizes = dice.pick(&[vec![530, 17], vec![17, 530], vec![5, 1100]]);
    }
    if shape == Shape::Long {
        // The loop that moves inwards, and so gets vectors, is mostly the outermost.
        let level = if dice.percent(60) { 0 } else { level };
        sizes[level] =
            dice.pick(&[16, 16, 24, 32, 32, 48, 64, 64, 128]) + dice.pick(&[-1, -1, 0, 0, 1, 1, 3, 4, 7, 8, 9]);
    }
    if shape == Shape::Skinny {
        let edge = dice.pick(&[96, 128, 192, 256, 384, 512]) + dice.range(-1..=1);
        sizes[level] = if dice.percent(40) { edge } else { dice.range(71..=600) };
    }
    if shape == Shape::Broad {
        let most = dice.pick(&[80, 160, 400]);
        sizes[0] = dice.range(40..=most);
    }
    if shape == Shape::Lengthy {
        sizes[0] = if dice.percent(30) { dice.range(1023..=1025) } else { dice.range(1026..=2500) };
    }
    if shape == Shape::Empty {
        sizes[level] = if nest.vars[level].0.ty.is_signed() && dice.percent(30) { -3 - margins } else { 0 };
    }
    sizes.iter().zip(&nest.sizes).map(|(size, constant)| constant.unwrap_or(size + margins)).collect()
}

/// A number near a large power of two, whose multiples wrap around to small numbers.
fn huge(ty: Ty, dice: &mut Dice) -> i64 {
    let bits = dice.pick(&[ty.bits(), ty.bits(), ty.bits(), ty.bits().min(33)]) - dice.range(1..=4) as u32;
    (1i64 << bits).wrapping_add(dice.pick(&[-1, 0, 0, 1, 16]))
}

/// Mostly a small number. Otherwise it, or its product with a sample or a size, is near the edge of 32 bits or beyond.
fn magnitude(sizes: &[i64], dice: &mut Dice) -> i64 {
    let (edge, size) = (dice.pick(&[1 << 31, 1 << 31, 1 << 31, 1 << 32]), dice.pick(sizes).max(1));
    let reach = dice.pick(&[1, 3, 128, 255, 1 << 15]) * dice.pick(&[1, size]);
    let number = match dice.below(10) {
        0..6 => dice.range(0..=9),
        6 => edge - dice.range(0..=reach),
        7 | 8 => edge / reach + dice.range(-2..=2),
        _ => {
            let bits = dice.range(8..=34);
            dice.range(0..=1 << bits)
        }
    };
    if dice.percent(15) { -number } else { number }
}

fn bad_pitch(row: i64, dice: &mut Dice) -> i64 {
    dice.pick(&[0, 1, 2, row / 2, row - 1, row - 1, row - 2, -1, 1 - row, -row, -row - 3, 128, 256])
}

/// A start from which `size` steps end at, just before or past an edge of the type or of its other-signed twin.
fn edge_origin(ty: Ty, size: i64, dice: &mut Dice) -> i64 {
    let edge = dice.weighted(&[(6, ty.highest()), (1, ty.lowest() + (1 << (ty.bits() - 1)) - 1)]);
    let before = dice.pick(&[size + 1, size, size, size - 1, size / 2, -1]);
    (edge - i128::from(before)) as i64
}
