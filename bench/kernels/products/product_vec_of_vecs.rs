// The textbook product on matrices that are vectors of rows.
#[path = "../harness/mod.rs"]
mod harness;

use std::hint::black_box;

#[inline(never)]
#[no_mangle]
pub fn kernel(a: &[Vec<f64>], b: &[Vec<f64>], c: &mut [Vec<f64>], n: usize) {
    for i in 0..a.len() {
        for j in 0..n {
            let mut sum = 0.0;
            for k in 0..b.len() {
                sum += a[i][k] * b[k][j];
            }
            c[i][j] = sum;
        }
    }
}

fn main() {
    let size = harness::size_or(500);
    let (p, n) = harness::shape_or(size + 1, size + 5);
    let m = harness::depth_or(size + 3);
    let mut random = harness::Random::new();
    let mut matrix = |rows: usize, cols: usize| -> Vec<Vec<f64>> { (0..rows).map(|_| random.doubles(cols)).collect() };
    let (a, b, mut c) = (matrix(m, p), matrix(p, n), matrix(m, n));

    kernel(black_box(&a), black_box(&b), &mut c, n);
    harness::print_checksum(c.iter().flatten());
    harness::print_time(|| kernel(black_box(&a), black_box(&b), black_box(&mut c), n));
}
