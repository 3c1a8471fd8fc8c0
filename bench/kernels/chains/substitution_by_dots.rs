// Forward substitution on a column-major triangle: each dot product reads what earlier outer steps stored.
// limits: square
#[path = "../harness/mod.rs"]
mod harness;

use std::hint::black_box;

#[cfg(not(by_hand))]
#[inline(never)]
#[no_mangle]
pub fn kernel(lower: &[f64], out: &mut [f64], n: usize) {
    for i in 0..n {
        let mut known = 0.0;
        for k in 0..i {
            known += lower[k * n + i] * out[k];
        }
        out[i] = (out[i] - known) / lower[i * n + i];
    }
}

#[cfg(by_hand)]
#[inline(never)]
#[no_mangle]
pub fn kernel(lower: &[f64], out: &mut [f64], n: usize) {
    let mut known = vec![0.0; n];
    for k in 0..n {
        let solved = (out[k] - known[k]) / lower[k * n + k];
        out[k] = solved;
        for (total, factor) in known[k + 1..].iter_mut().zip(&lower[k * n + k + 1..]) {
            *total += factor * solved;
        }
    }
}

fn main() {
    let size = harness::size_or(2000);
    let mut random = harness::Random::new();
    let mut lower = random.doubles(size * size);
    lower.iter_mut().step_by(size + 1).for_each(|cell| *cell += size as f64);
    let right = random.doubles(size);
    let mut out = right.clone();

    kernel(black_box(&lower), &mut out, size);
    harness::print_checksum(&out);
    harness::print_time(|| {
        out.copy_from_slice(&right);
        kernel(black_box(&lower), black_box(&mut out), size)
    });
}
