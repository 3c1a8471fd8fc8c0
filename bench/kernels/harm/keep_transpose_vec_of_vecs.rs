// Transposition of a Vec<Vec<f64>>, where wide vectors invite gathers and scatters.
// limits: square
#[path = "../harness/mod.rs"]
mod harness;

use std::hint::black_box;

// One side is strided in either order.
#[inline(never)]
#[no_mangle]
pub fn kernel(src: &[Vec<f64>], dst: &mut [Vec<f64>], n: usize) {
    for i in 0..n {
        for j in 0..n {
            dst[j][i] = src[i][j];
        }
    }
}

fn main() {
    let size = harness::size_or(500);
    let mut random = harness::Random::new();
    let src: Vec<Vec<f64>> = (0..size).map(|_| random.doubles(size)).collect();
    let mut dst = vec![vec![0.0; size]; size];

    kernel(black_box(&src), &mut dst, size);
    harness::print_checksum(dst.iter().flatten());
    harness::print_time(|| kernel(black_box(&src), black_box(&mut dst), size));
}
