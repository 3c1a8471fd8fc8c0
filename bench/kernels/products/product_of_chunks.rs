// A product in the best order, written with chunks and zip.
#[path = "../harness/mod.rs"]
mod harness;

use std::hint::black_box;

#[cfg(not(by_blas))]
#[inline(never)]
#[no_mangle]
pub fn kernel(a: &[f64], b: &[f64], c: &mut [f64], n: usize, p: usize) {
    for (c_row, a_row) in c.chunks_exact_mut(n).zip(a.chunks_exact(p)) {
        for (&factor, b_row) in a_row.iter().zip(b.chunks_exact(n)) {
            for (out, &term) in c_row.iter_mut().zip(b_row) {
                *out += factor * term;
            }
        }
    }
}

#[cfg(by_blas)]
#[inline(never)]
#[no_mangle]
pub fn kernel(a: &[f64], b: &[f64], c: &mut [f64], n: usize, p: usize) {
    extern "C" {
        fn cblas_dgemm(layout: i32, a_turned: i32, b_turned: i32, m: i32, n: i32, p: i32, alpha: f64, a: *const f64,
                       a_pitch: i32, b: *const f64, b_pitch: i32, beta: f64, c: *mut f64, c_pitch: i32);
    }
    let (m, n, p) = ((c.len() / n) as i32, n as i32, p as i32);
    unsafe { cblas_dgemm(101, 111, 111, m, n, p, 1.0, a.as_ptr(), p, b.as_ptr(), n, 1.0, c.as_mut_ptr(), n) }
}

fn main() {
    let size = harness::size_or(900);
    let (p, n) = harness::shape_or(size + 1, size + 5);
    let m = harness::depth_or(size + 3);
    let mut random = harness::Random::new();
    let (a, b, mut c) = (random.doubles(m * p), random.doubles(p * n), random.doubles(m * n));

    kernel(black_box(&a), black_box(&b), &mut c, n, p);
    harness::print_checksum(&c);
    harness::print_time(|| kernel(black_box(&a), black_box(&b), black_box(&mut c), n, p));
}
