// Sum of two matrices held in flat slices, column by column.
mod harness;

use std::hint::black_box;

#[cfg(not(by_hand))]
#[inline(never)]
#[no_mangle]
pub fn kernel(a: &[f64], b: &[f64], out: &mut [f64], rows: usize, cols: usize) {
    for j in 0..cols {
        for i in 0..rows {
            out[i * cols + j] = a[i * cols + j] + b[i * cols + j];
        }
    }
}

#[cfg(by_hand)]
#[inline(never)]
#[no_mangle]
pub fn kernel(a: &[f64], b: &[f64], out: &mut [f64], rows: usize, cols: usize) {
    for i in 0..rows {
        for j in 0..cols {
            out[i * cols + j] = a[i * cols + j] + b[i * cols + j];
        }
    }
}

fn main() {
    let size = harness::size_or(1500);
    let (rows, cols) = harness::shape_or(size, size + size / 3);
    let mut random = harness::Random::new();
    let (a, b) = (random.doubles(rows * cols), random.doubles(rows * cols));
    let mut out = random.doubles(rows * cols);

    kernel(black_box(&a), black_box(&b), black_box(&mut out), rows, cols);
    harness::print_checksum(&out);
    harness::print_time(|| kernel(black_box(&a), black_box(&b), black_box(&mut out), rows, cols));
}
