// Textbook ijk product of square matrices in flat slices, with `let mut sum`.
// limits: square, cubic
mod harness;

use std::hint::black_box;

#[cfg(not(by_hand))]
#[inline(never)]
#[no_mangle]
pub fn kernel(a: &[f64], b: &[f64], c: &mut [f64], n: usize) {
    for i in 0..n {
        for j in 0..n {
            let mut sum = 0.0;
            for k in 0..n {
                sum += a[i * n + k] * b[k * n + j];
            }
            c[i * n + j] = sum;
        }
    }
}

#[cfg(by_hand)]
#[inline(never)]
#[no_mangle]
pub fn kernel(a: &[f64], b: &[f64], c: &mut [f64], n: usize) {
    for i in 0..n {
        for j in 0..n {
            c[i * n + j] = 0.0;
        }
        for k in 0..n {
            for j in 0..n {
                c[i * n + j] += a[i * n + k] * b[k * n + j];
            }
        }
    }
}

fn main() {
    let size = harness::size_or(550);
    let mut random = harness::Random::new();
    let (a, b) = (random.doubles(size * size), random.doubles(size * size));
    let mut c = random.doubles(size * size);

    kernel(black_box(&a), black_box(&b), black_box(&mut c), size);
    harness::print_checksum(&c);
    harness::print_time(|| kernel(black_box(&a), black_box(&b), black_box(&mut c), size));
}
