// Rectangular f32 matrix product with each element written as (0..k).map(..).sum().
mod harness;

use std::hint::black_box;

#[cfg(not(by_hand))]
#[inline(never)]
#[no_mangle]
pub fn kernel(a: &[f32], b: &[f32], c: &mut [f32], m: usize, n: usize, k: usize) {
    for i in 0..m {
        for j in 0..n {
            c[i * n + j] = (0..k).map(|p| a[i * k + p] * b[p * n + j]).sum();
        }
    }
}

#[cfg(by_hand)]
#[inline(never)]
#[no_mangle]
pub fn kernel(a: &[f32], b: &[f32], c: &mut [f32], m: usize, n: usize, k: usize) {
    for i in 0..m {
        for j in 0..n {
            // A floating-point sum() starts from negative zero.
            c[i * n + j] = -0.0;
        }
        for p in 0..k {
            for j in 0..n {
                c[i * n + j] += a[i * k + p] * b[p * n + j];
            }
        }
    }
}

fn main() {
    let size = harness::size_or(350);
    let (k, n) = harness::shape_or(size, size + size / 3 + 1);
    let m = harness::depth_or(size + 3);
    let mut random = harness::Random::new();
    let (a, b) = (random.floats(m * k), random.floats(k * n));
    let mut c = random.floats(m * n);

    kernel(black_box(&a), black_box(&b), black_box(&mut c), m, n, k);
    harness::print_checksum(&c);
    harness::print_time(|| kernel(black_box(&a), black_box(&b), black_box(&mut c), m, n, k));
}
