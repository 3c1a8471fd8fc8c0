// Mean of each column of a flat matrix, returned in a new Vec.
mod harness;

use std::hint::black_box;

#[cfg(not(by_hand))]
#[inline(never)]
#[no_mangle]
pub fn kernel(data: &[f64], rows: usize, cols: usize) -> Vec<f64> {
    let mut means = vec![0.0; cols];
    for j in 0..cols {
        let mut sum = 0.0;
        for i in 0..rows {
            sum += data[i * cols + j];
        }
        means[j] = sum / rows as f64;
    }
    means
}

#[cfg(by_hand)]
#[inline(never)]
#[no_mangle]
pub fn kernel(data: &[f64], rows: usize, cols: usize) -> Vec<f64> {
    let mut means = vec![0.0; cols];
    for i in 0..rows {
        for j in 0..cols {
            means[j] += data[i * cols + j];
        }
    }
    for j in 0..cols {
        means[j] = means[j] / rows as f64;
    }
    means
}

fn main() {
    let size = harness::size_or(784);
    let (rows, cols) = harness::shape_or(8 * size, size);
    let data = harness::Random::new().doubles(rows * cols);

    harness::print_checksum(&kernel(black_box(&data), rows, cols));
    harness::print_time(|| kernel(black_box(&data), rows, cols));
}
