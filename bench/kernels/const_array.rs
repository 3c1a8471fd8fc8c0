// Multiply-add of fixed-size square arrays, column by column.
// limits: fixed
mod harness;

use std::hint::black_box;

const N: usize = 700;

#[cfg(not(by_hand))]
#[inline(never)]
#[no_mangle]
pub fn kernel(a: &[[f64; N]; N], b: &[[f64; N]; N], c: &mut [[f64; N]; N]) {
    for j in 0..N {
        for i in 0..N {
            c[i][j] += a[i][j] * b[i][j];
        }
    }
}

#[cfg(by_hand)]
#[inline(never)]
#[no_mangle]
pub fn kernel(a: &[[f64; N]; N], b: &[[f64; N]; N], c: &mut [[f64; N]; N]) {
    for i in 0..N {
        for j in 0..N {
            c[i][j] += a[i][j] * b[i][j];
        }
    }
}

fn main() {
    let mut random = harness::Random::new();
    let mut square = || -> Box<[[f64; N]; N]> {
        let rows: Vec<[f64; N]> = (0..N).map(|_| random.doubles(N).try_into().unwrap()).collect();
        rows.try_into().unwrap()
    };
    let (a, b, mut c) = (square(), square(), square());

    kernel(black_box(&a), black_box(&b), black_box(&mut c));
    harness::print_checksum(c.as_flattened());
    harness::print_time(|| kernel(black_box(&a), black_box(&b), black_box(&mut c)));
}
