//! Drivers for functions that take bounds or conditions from a table.

use super::{choose, observe, Operand, Shape};
use std::hint::black_box;

pub struct Window {
    pub start: usize,
    pub weights: Vec<f32>,
}

/// The table ends half way for `short-table`.
fn table<T>(shape: Shape, length: usize, entry: impl Fn(usize) -> T) -> Vec<T> {
    (0..if shape.name == "short-table" { length / 2 } else { length }).map(entry).collect()
}

/// For functions of a matrix, a depth for each column, an output and the columns.
pub fn with_depths(kernel: fn(&[f64], &[u32], &mut [f64], usize)) {
    let shape = choose(&[&["short-output", "short-table", "empty-rows", "one-long-row", "endless-row"]]);
    let depths = table(shape, shape.cols, |j| match shape.name {
        "empty-rows" if j % 9 == 0 => 0,
        "one-long-row" if j != 40 => j as u32 % 2,
        "endless-row" if j == 40 => u32::MAX,
        _ => (shape.rows - j % 4 * (shape.rows / 8)) as u32,
    });
    observe(<[f64]>::output(shape), |out| black_box(kernel)(&<[f64]>::input(shape), &depths, out, shape.cols));
}

/// For functions of a cost for each item, a matrix with one more row, the items and the money.
pub fn with_costs(kernel: fn(&[usize], &mut [u32], usize, usize)) {
    let shape = choose(&[&["short-input", "short-table", "huge-entry"]]);
    let costs = table(shape, shape.rows, |i| if shape.name == "huge-entry" && i == 70 { usize::MAX } else { 1 + i % 7 });
    let best = <[u32]>::input(Shape { rows: shape.rows + 1, ..shape });
    observe(best, |best| black_box(kernel)(&costs, best, shape.rows, shape.cols));
}

/// For filters whose taps have an offset and a weight.
pub fn with_taps(kernel: fn(&[f32], &[(isize, f32)], &mut [f32], usize, usize)) {
    let shape = choose(&[&["short-input", "short-output", "huge-entry"]]);
    let far = if shape.name == "huge-entry" { isize::MIN } else { 4 };
    let taps: Vec<_> = [-3, 0, 1, -1, far, 9, -8, 2, -2, 6, -5, 3, 20].into_iter().zip(super::values(13)).collect();
    let input = <[f32]>::input(shape);
    observe(<[f32]>::output(shape), |out| black_box(kernel)(&input, &taps, out, shape.rows, shape.cols));
}

/// For resamplers with a window for each row of the result. The last rows have the shortest.
pub fn with_windows(kernel: fn(&[f32], &[Window], &mut [f32], usize)) {
    let shape = choose(&[&["short-input", "short-output", "empty-window"]]);
    let windows = table(shape, shape.rows, |y| {
        let (start, length) = (y - y % 3, if shape.name == "empty-window" && y % 9 == 0 { 0 } else { 3 + y % 4 });
        Window { start, weights: super::values(length.min(shape.rows - start)) }
    });
    observe(<[f32]>::output(shape), |out| black_box(kernel)(&<[f32]>::input(shape), &windows, out, shape.cols));
}
