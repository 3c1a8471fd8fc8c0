// Matrix-vector product that already walks each row in memory order.
mod harness;

use std::hint::black_box;

// The written order is the best one: by_hand builds the same code.
#[inline(never)]
#[no_mangle]
pub fn kernel(a: &[f64], x: &[f64], y: &mut [f64], rows: usize, cols: usize) {
    for i in 0..rows {
        let mut sum = 0.0;
        for j in 0..cols {
            sum += a[i * cols + j] * x[j];
        }
        y[i] = sum;
    }
}

fn main() {
    let size = harness::size_or(1300);
    let (rows, cols) = harness::shape_or(2 * size + 3, size);
    let mut random = harness::Random::new();
    let (a, x) = (random.doubles(rows * cols), random.doubles(cols));
    let mut y = random.doubles(rows);

    kernel(black_box(&a), black_box(&x), black_box(&mut y), rows, cols);
    harness::print_checksum(&y);
    harness::print_time(|| kernel(black_box(&a), black_box(&x), black_box(&mut y), rows, cols));
}
