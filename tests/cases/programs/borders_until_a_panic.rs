// Mirrored and periodic taps that stay within a slice, and those that leave it and panic; expect: interchanged
// by default: kernel_symmetric reordered, kernel_symmetric original, kernel_periodic reordered, kernel_neighbours reordered
use std::hint::black_box;
use std::panic::{AssertUnwindSafe, catch_unwind};

#[inline(always)]
fn filter(from: &[f32], to: &mut [f32], [rows, cols, taps]: [usize; 3], index: impl Fn(isize, isize) -> isize) {
    let at = |position: usize, tap: usize, n: usize| index((position + tap) as isize - (taps / 2) as isize, n as isize);
    for y in 0..rows {
        for x in 0..cols {
            let mut sum = 0.0;
            for u in 0..taps {
                for t in 0..taps {
                    sum += from[(at(y, u, rows) * cols as isize + at(x, t, cols)) as usize];
                }
            }
            to[y * cols + x] = sum;
        }
    }
}

#[inline(never)]
#[no_mangle]
pub fn kernel_symmetric(from: &[f32], to: &mut [f32], rows: usize, cols: usize, taps: usize) {
    filter(from, to, [rows, cols, taps], |at, n| {
        let at = if at < 0 { -at - 1 } else { at };
        if at >= n { 2 * n - 1 - at } else { at }
    });
}

#[inline(never)]
#[no_mangle]
pub fn kernel_periodic(from: &[f32], to: &mut [f32], rows: usize, cols: usize, taps: usize) {
    filter(from, to, [rows, cols, taps], isize::rem_euclid);
}

/// The cell itself is skipped, so the load is conditional.
#[inline(never)]
#[no_mangle]
pub fn kernel_neighbours(from: &[f32], to: &mut [f32], rows: usize, cols: usize, _: usize) {
    for y in 0..rows {
        for x in 0..cols {
            let mut sum = 0.0;
            for u in -1..=1 {
                for t in -1..=1 {
                    if u != 0 || t != 0 {
                        let [y, x] = [(y as isize + u + rows as isize) as usize, (x as isize + t + cols as isize) as usize];
                        sum += from[y % rows * cols + x % cols];
                    }
                }
            }
            to[y * cols + x] = sum;
        }
    }
}

fn main() {
    std::panic::set_hook(Box::new(|info| println!("{info}")));
    for kernel in [kernel_symmetric, kernel_periodic, kernel_neighbours] {
        let shapes = [(30, 70, 5, 0), (30, 70, 4, 0), (30, 70, 5, 1), (4, 40, 9, 0), (4, 40, 11, 0), (40, 9, 21, 0), (1, 1, 3, 0)];
        for (rows, cols, taps, missing) in black_box(shapes) {
            let from: Vec<f32> = (0..rows * cols - missing).map(|n| (n * 37 % 101) as f32 / 7.0).collect();
            let mut to = vec![0.0; rows * cols];
            let _ = catch_unwind(AssertUnwindSafe(|| kernel(&from, &mut to, rows, cols, taps)));
            println!("{}", to.iter().fold(0.0, |digest, &value| digest * 0.999 + f64::from(value)));
        }
    }
}
