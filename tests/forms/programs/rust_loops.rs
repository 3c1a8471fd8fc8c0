//! Ranges, counters and indices in Rust.

mod harness;

// form: `a..b`
fn range(a: &[f64], out: &mut [f64], rows: usize, cols: usize) {
    for j in 0..cols {
        for i in 0..rows {
            out[i * cols + j] += 2.0 * a[i * cols + j];
        }
    }
}

fn range_sum(a: &[f64], out: &mut [f64], rows: usize, cols: usize) {
    for j in 0..cols {
        let mut sum = 0.0;
        for i in 0..rows {
            sum += a[i * cols + j];
        }
        out[j] = sum;
    }
}

fn range_triangle(a: &[f64], out: &mut [f64], rows: usize, cols: usize) {
    for j in 0..cols {
        for i in j..rows {
            out[i * cols + j] += 2.0 * a[i * cols + j];
        }
    }
}

// form: `a..=b`
fn inclusive(a: &[f64], out: &mut [f64], rows: usize, cols: usize) {
    for j in 1..=cols {
        for i in 1..=rows {
            out[(i - 1) * cols + (j - 1)] += 2.0 * a[(i - 1) * cols + (j - 1)];
        }
    }
}

fn inclusive_sum(a: &[f64], out: &mut [f64], rows: usize, cols: usize) {
    for j in 1..=cols {
        let mut sum = 0.0;
        for i in 1..=rows {
            sum += a[(i - 1) * cols + (j - 1)];
        }
        out[j - 1] = sum;
    }
}

fn inclusive_triangle(a: &[f64], out: &mut [f64], rows: usize, cols: usize) {
    for j in 1..=cols {
        for i in j..=rows {
            out[(i - 1) * cols + (j - 1)] += 2.0 * a[(i - 1) * cols + (j - 1)];
        }
    }
}

// form: `.rev()` on the inner loop
fn inner_reversed(a: &[f64], out: &mut [f64], rows: usize, cols: usize) {
    for j in 0..cols {
        for i in (0..rows).rev() {
            out[i * cols + j] += 2.0 * a[i * cols + j];
        }
    }
}

fn inner_reversed_sum(a: &[f64], out: &mut [f64], rows: usize, cols: usize) {
    for j in 0..cols {
        let mut sum = 0.0;
        for i in (0..rows).rev() {
            sum += a[i * cols + j];
        }
        out[j] = sum;
    }
}

fn inner_reversed_triangle(a: &[f64], out: &mut [f64], rows: usize, cols: usize) {
    for j in 0..cols {
        for i in (j..rows).rev() {
            out[i * cols + j] += 2.0 * a[i * cols + j];
        }
    }
}

// form: `.rev()` on both loops
fn reversed(a: &[f64], out: &mut [f64], rows: usize, cols: usize) {
    for j in (0..cols).rev() {
        for i in (0..rows).rev() {
            out[i * cols + j] += 2.0 * a[i * cols + j];
        }
    }
}

fn reversed_sum(a: &[f64], out: &mut [f64], rows: usize, cols: usize) {
    for j in (0..cols).rev() {
        let mut sum = 0.0;
        for i in (0..rows).rev() {
            sum += a[i * cols + j];
        }
        out[j] = sum;
    }
}

fn reversed_triangle(a: &[f64], out: &mut [f64], rows: usize, cols: usize) {
    for j in (0..cols).rev() {
        for i in (j..rows).rev() {
            out[i * cols + j] += 2.0 * a[i * cols + j];
        }
    }
}

// form: `.step_by(2)`
fn step_by_two(a: &[f64], out: &mut [f64], rows: usize, cols: usize) { // gains beyond the cache
    for j in (0..cols).step_by(2) {
        for i in (0..rows).step_by(2) {
            out[i * cols + j] += 2.0 * a[i * cols + j];
        }
    }
}

fn step_by_two_sum(a: &[f64], out: &mut [f64], rows: usize, cols: usize) {
    for j in (0..cols).step_by(2) {
        let mut sum = 0.0;
        for i in (0..rows).step_by(2) {
            sum += a[i * cols + j];
        }
        out[j] = sum;
    }
}

fn step_by_two_triangle(a: &[f64], out: &mut [f64], rows: usize, cols: usize) { // gains beyond the cache
    for j in (0..cols).step_by(2) {
        for i in (j..rows).step_by(2) {
            out[i * cols + j] += 2.0 * a[i * cols + j];
        }
    }
}

// form: `.step_by(k)` with a run-time step
fn step_by(a: &[f64], out: &mut [f64], rows: usize, cols: usize, step: usize) {
    for j in 0..cols {
        for i in (0..rows).step_by(step) {
            out[i * cols + j] += 2.0 * a[i * cols + j];
        }
    }
}

fn step_by_sum(a: &[f64], out: &mut [f64], rows: usize, cols: usize, step: usize) {
    for j in 0..cols {
        let mut sum = 0.0;
        for i in (0..rows).step_by(step) {
            sum += a[i * cols + j];
        }
        out[j] = sum;
    }
}

// refused UnknownTripCount: `.step_by(k)` with a run-time step, in a range that depends on the outer counter
fn step_by_triangle(a: &[f64], out: &mut [f64], rows: usize, cols: usize, step: usize) {
    for j in 0..cols {
        for i in (j..rows).step_by(step) {
            out[i * cols + j] += 2.0 * a[i * cols + j];
        }
    }
}

// form: `u32` counters, with the index cast to `usize`
fn u32_index(a: &[f64], out: &mut [f64], rows: u32, cols: u32) {
    for j in 0..cols {
        for i in 0..rows {
            out[(i * cols + j) as usize] += 2.0 * a[(i * cols + j) as usize];
        }
    }
}

fn u32_index_sum(a: &[f64], out: &mut [f64], rows: u32, cols: u32) {
    for j in 0..cols {
        let mut sum = 0.0;
        for i in 0..rows {
            sum += a[(i * cols + j) as usize];
        }
        out[j as usize] = sum;
    }
}

fn u32_index_triangle(a: &[f64], out: &mut [f64], rows: u32, cols: u32) {
    for j in 0..cols {
        for i in j..rows {
            out[(i * cols + j) as usize] += 2.0 * a[(i * cols + j) as usize];
        }
    }
}

// form: `u32` counters, each cast to `usize`
fn u32_counters(a: &[f64], out: &mut [f64], rows: u32, cols: u32) {
    for j in 0..cols {
        for i in 0..rows {
            out[i as usize * cols as usize + j as usize] += 2.0 * a[i as usize * cols as usize + j as usize];
        }
    }
}

fn u32_counters_sum(a: &[f64], out: &mut [f64], rows: u32, cols: u32) {
    for j in 0..cols {
        let mut sum = 0.0;
        for i in 0..rows {
            sum += a[i as usize * cols as usize + j as usize];
        }
        out[j as usize] = sum;
    }
}

fn u32_counters_triangle(a: &[f64], out: &mut [f64], rows: u32, cols: u32) {
    for j in 0..cols {
        for i in j..rows {
            out[i as usize * cols as usize + j as usize] += 2.0 * a[i as usize * cols as usize + j as usize];
        }
    }
}

// form: `i32` counters, with the index cast to `usize`
fn i32_index(a: &[f64], out: &mut [f64], rows: i32, cols: i32) {
    for j in 0..cols {
        for i in 0..rows {
            out[(i * cols + j) as usize] += 2.0 * a[(i * cols + j) as usize];
        }
    }
}

fn i32_index_sum(a: &[f64], out: &mut [f64], rows: i32, cols: i32) {
    for j in 0..cols {
        let mut sum = 0.0;
        for i in 0..rows {
            sum += a[(i * cols + j) as usize];
        }
        out[j as usize] = sum;
    }
}

fn i32_index_triangle(a: &[f64], out: &mut [f64], rows: i32, cols: i32) {
    for j in 0..cols {
        for i in j..rows {
            out[(i * cols + j) as usize] += 2.0 * a[(i * cols + j) as usize];
        }
    }
}

// form: `while` loops
fn while_loops(a: &[f64], out: &mut [f64], rows: usize, cols: usize) {
    let mut j = 0;
    while j < cols {
        let mut i = 0;
        while i < rows {
            out[i * cols + j] += 2.0 * a[i * cols + j];
            i += 1;
        }
        j += 1;
    }
}

// form: Bounds from `.len()`
fn lengths(a: &[f64], weights: &[f64], out: &mut [f64]) {
    for j in 0..weights.len() {
        for i in 0..a.len() / weights.len() {
            out[i * weights.len() + j] = a[i * weights.len() + j] * weights[j];
        }
    }
}

fn lengths_sum(a: &[f64], weights: &[f64], out: &mut [f64]) {
    for j in 0..weights.len() {
        let mut sum = 0.0;
        for i in 0..a.len() / weights.len() {
            sum += a[i * weights.len() + j];
        }
        out[j] = sum * weights[j];
    }
}

fn lengths_triangle(a: &[f64], weights: &[f64], out: &mut [f64]) {
    for j in 0..weights.len() {
        for i in j..a.len() / weights.len() {
            out[i * weights.len() + j] = a[i * weights.len() + j] * weights[j];
        }
    }
}

// form: `.iter().enumerate()` as the outer loop
fn enumerate(a: &[f64], weights: &[f64], out: &mut [f64]) {
    let cols = weights.len();
    let rows = a.len() / cols;
    for (j, weight) in weights.iter().enumerate() {
        for i in 0..rows {
            out[i * cols + j] = a[i * cols + j] * weight;
        }
    }
}

// form: `.map(..).sum()`
fn map_sum(a: &[f64], out: &mut [f64], rows: usize, cols: usize) {
    for j in 0..cols {
        out[j] = (0..rows).map(|i| a[i * cols + j]).sum();
    }
}

fn map_sum_triangle(a: &[f64], out: &mut [f64], rows: usize, cols: usize) {
    for j in 0..cols {
        out[j] = (j..rows).map(|i| a[i * cols + j]).sum();
    }
}

// form: `.fold(..)`
fn fold_sum(a: &[f64], out: &mut [f64], rows: usize, cols: usize) {
    for j in 0..cols {
        out[j] = (0..rows).fold(1.0, |total, i| 0.5 * total + a[i * cols + j]);
    }
}

fn fold_triangle(a: &[f64], out: &mut [f64], rows: usize, cols: usize) {
    for j in 0..cols {
        out[j] = (j..rows).fold(f64::MIN, |largest, i| largest.max(a[i * cols + j]));
    }
}

// form: `.for_each(..)`
fn for_each(a: &[f64], out: &mut [f64], rows: usize, cols: usize) {
    (0..cols).for_each(|j| (0..rows).for_each(|i| out[i * cols + j] += 2.0 * a[i * cols + j]));
}

fn for_each_sum(a: &[f64], out: &mut [f64], rows: usize, cols: usize) {
    for j in 0..cols {
        let mut sum = 0.0;
        (0..rows).for_each(|i| sum += a[i * cols + j]);
        out[j] = sum;
    }
}

fn for_each_triangle(a: &[f64], out: &mut [f64], rows: usize, cols: usize) {
    for j in 0..cols {
        (j..rows).for_each(|i| out[i * cols + j] += 2.0 * a[i * cols + j]);
    }
}

// form: Offsets such as `i - 1` and `j + 1`
fn offsets(a: &[f64], out: &mut [f64], rows: usize, cols: usize) {
    if rows < 3 || cols < 3 {
        return;
    }
    for j in 1..cols - 1 {
        for i in 1..rows - 1 {
            out[i * cols + j] =
                a[(i - 1) * cols + j] + a[(i + 1) * cols + j] - a[i * cols + j - 1] - a[i * cols + j + 1];
        }
    }
}

fn offsets_sum(a: &[f64], out: &mut [f64], rows: usize, cols: usize) {
    for j in 0..cols.saturating_sub(1) {
        let mut sum = 0.0;
        for i in 1..rows {
            sum += a[i * cols + j + 1] - a[(i - 1) * cols + j];
        }
        out[j] = sum;
    }
}

fn offsets_triangle(a: &[f64], out: &mut [f64], rows: usize, cols: usize) {
    for j in 0..cols {
        for i in j + 1..rows {
            out[i * cols + j] = a[i * cols + j] - a[(i - 1) * cols + j];
        }
    }
}

// form: 3-D indices such as `(z * h + y) * w + x`
fn three_d(a: &[f64], out: &mut [f64], d: usize, h: usize, w: usize) {
    for x in 0..w {
        for y in 0..h {
            for z in 0..d {
                out[(z * h + y) * w + x] += 2.0 * a[(z * h + y) * w + x];
            }
        }
    }
}

fn three_d_sum(a: &[f64], out: &mut [f64], d: usize, h: usize, w: usize) {
    for x in 0..w {
        for y in 0..h {
            let mut sum = 0.0;
            for z in 0..d {
                sum += a[(z * h + y) * w + x];
            }
            out[y * w + x] = sum;
        }
    }
}

fn three_d_triangle(a: &[f64], out: &mut [f64], d: usize, h: usize, w: usize) { // gains beyond the cache
    for x in 0..w {
        for y in 0..h {
            for z in y..d {
                out[(z * h + y) * w + x] += 2.0 * a[(z * h + y) * w + x];
            }
        }
    }
}

// form: A row pitch apart from the width
fn pitch(a: &[f64], out: &mut [f64], rows: usize, cols: usize, pitch: usize) {
    for j in 0..cols {
        for i in 0..rows {
            out[i * pitch + j] = 0.5 * out[i * pitch + j] + a[i * cols + j];
        }
    }
}

fn pitch_sum(a: &[f64], out: &mut [f64], rows: usize, cols: usize, pitch: usize) {
    for j in 0..cols {
        let mut sum = 0.0;
        for i in 0..rows {
            sum += a[i * cols + j];
            out[i * pitch + j] = sum;
        }
    }
}

fn pitch_triangle(a: &[f64], out: &mut [f64], rows: usize, cols: usize, pitch: usize) {
    for j in 0..cols {
        for i in j..rows {
            out[i * pitch + j] = 0.5 * out[i * pitch + j] + a[i * cols + j];
        }
    }
}

fn main() {
    run! {
        sized: range, range_sum, range_triangle, inclusive, inclusive_sum, inclusive_triangle;
        sized: inner_reversed, inner_reversed_sum, inner_reversed_triangle, reversed, reversed_sum, reversed_triangle;
        sized: step_by_two, step_by_two_sum, step_by_two_triangle;
        stepped: step_by, step_by_sum, step_by_triangle;
        sized: u32_index, u32_index_sum, u32_index_triangle, u32_counters, u32_counters_sum, u32_counters_triangle;
        sized: i32_index, i32_index_sum, i32_index_triangle, while_loops;
        weighted: lengths, lengths_sum, lengths_triangle, enumerate;
        sized: map_sum, map_sum_triangle, fold_sum, fold_triangle, for_each, for_each_sum, for_each_triangle;
        sized: offsets, offsets_sum, offsets_triangle;
        volume: three_d, three_d_sum, three_d_triangle;
        pitched: pitch, pitch_sum, pitch_triangle;
    }
}
