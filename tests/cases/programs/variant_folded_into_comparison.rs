// LLVM folds the test of an enum's variant into a comparison with an element; expect: same-output
use std::hint::black_box;
use std::num::NonZeroUsize;

pub enum Source<'a> {
    Rows(NonZeroUsize, &'a [Vec<usize>]),
    Range(usize, usize),
}

#[inline(never)]
#[no_mangle]
pub fn kernel(out: &mut [[usize; 128]; 128], from: &Source, n: usize) {
    for j in 0..n.min(128) {
        for i in 0..n.min(128) {
            let least = if let Source::Rows(least, _) = from { least.get() } else { 0 };
            if (least != 0) & (out[i][j] >= least) {
                if let Source::Rows(_, rows) = from {
                    out[i][j] += rows[i][j];
                }
            }
        }
    }
}

fn main() {
    let mut out = [[1; 128]; 128];
    kernel(&mut out, black_box(&Source::Range(16, 1000)), black_box(100));
    println!("{}", out[5][5]);
}
