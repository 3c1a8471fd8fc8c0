// Product of a transposed lower-triangular matrix and a vector.
// limits: square
mod harness;

use std::hint::black_box;

#[cfg(not(by_hand))]
#[inline(never)]
#[no_mangle]
pub fn kernel(l: &[f64], x: &[f64], y: &mut [f64], n: usize) {
    for j in 0..n {
        for i in j..n {
            y[j] += l[i * n + j] * x[i];
        }
    }
}

#[cfg(by_hand)]
#[inline(never)]
#[no_mangle]
pub fn kernel(l: &[f64], x: &[f64], y: &mut [f64], n: usize) {
    for i in 0..n {
        for j in 0..i + 1 {
            y[j] += l[i * n + j] * x[i];
        }
    }
}

fn main() {
    let size = harness::size_or(2300);
    let mut random = harness::Random::new();
    let (l, x) = (random.doubles(size * size), random.doubles(size));
    let mut y = random.doubles(size);

    kernel(black_box(&l), black_box(&x), black_box(&mut y), size);
    harness::print_checksum(&y);
    harness::print_time(|| kernel(black_box(&l), black_box(&x), black_box(&mut y), size));
}
