// A table of rows is the payload of an enum, or has no bounds check of its own; expect: same-output
use std::hint::black_box;

pub enum Source<'a> {
    Rows(&'a [Vec<f64>]),
    Range(usize, usize),
}

type Matrix = [[f64; 128]; 128];

#[inline(never)]
#[no_mangle]
pub fn kernel(out: &mut Matrix, from: &Source, n: usize) {
    for j in 0..n.min(128) {
        for i in 0..n.min(128) {
            if out[i][j] > 0.5 {
                if let Source::Rows(rows) = from {
                    out[i][j] += rows[i][j];
                }
            }
        }
    }
}

#[inline(never)]
#[no_mangle]
pub unsafe fn unchecked(out: &mut Matrix, weights: &[f64], rows: *const &[f64], n: usize) {
    for j in 0..n.min(128) {
        for i in 0..n.min(128) {
            if out[i][j] > 1.5 {
                out[i][j] += weights[i] * (*rows.add(i))[j];
            }
        }
    }
}

fn main() {
    let mut out = [[1.0; 128]; 128];
    kernel(&mut out, black_box(&Source::Range(16, 1000)), black_box(100));
    unsafe { unchecked(&mut out, black_box(&[1.0; 128]), black_box(std::ptr::null()), black_box(100)) };
    println!("{}", out[5][5]);
}
