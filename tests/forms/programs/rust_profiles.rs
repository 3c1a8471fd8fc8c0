//! Arithmetic that panics when it overflows, and bounds checks that end the program instead of unwinding.
// once with: -Coverflow-checks=on
// once with: -Cpanic=abort

mod harness;

// form: `usize` indices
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

// form: `u32` indices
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

// form: `i32` indices with offsets
fn i32_offsets(a: &[f64], out: &mut [f64], rows: i32, cols: i32) {
    for j in 0..cols - 1 {
        for i in 1..rows {
            out[(i * cols + j) as usize] = a[(i * cols + j + 1) as usize] - a[((i - 1) * cols + j) as usize];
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

// form: `Vec<Vec<T>>`
fn nested(a: &Vec<Vec<f64>>, out: &mut Vec<Vec<f64>>, rows: usize, cols: usize) {
    for j in 0..cols {
        for i in 0..rows {
            out[i][j] += 2.0 * a[i][j];
        }
    }
}

fn main() {
    run! {
        sized: range, range_sum, range_triangle, u32_index, u32_index_sum, u32_index_triangle, i32_offsets, nested;
        pitched: pitch;
    }
}
