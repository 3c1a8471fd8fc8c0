// Sums on either side of each limit panic, or do not, as written, and leave the same writes; expect: interchanged
// flags: -Coverflow-checks=on
// when forced: kernel_narrow reordered
use std::fmt::Debug;
use std::hint::black_box;
use std::panic::{AssertUnwindSafe, catch_unwind};

const N: usize = 64;

#[inline(never)]
#[no_mangle]
pub fn kernel_product(a: &[i32], out: &mut [i32], n: usize) {
    for i in 0..n {
        for j in 0..n {
            let mut total = 0;
            for k in 0..n {
                total += a[i * n + k] * a[k * n + j];
            }
            out[i * n + j] = total;
        }
    }
}

#[inline(never)]
#[no_mangle]
pub fn kernel_in_place(a: &[u32], out: &mut [u32], n: usize) {
    for j in 0..n {
        for i in 0..n {
            out[j] += a[i * n + j];
        }
    }
}

#[inline(never)]
#[no_mangle]
pub fn kernel_difference(a: &[i64], out: &mut [i64], n: usize) {
    for j in 0..n {
        for i in 0..n {
            out[i * n + j] -= 3 * a[i * n + j];
        }
    }
}

/// The types alone bound this one, for up to 65,793 rows.
#[inline(never)]
#[no_mangle]
pub fn kernel_narrow(a: &[u8], out: &mut [u32], rows: usize, cols: usize) {
    for j in 0..cols {
        out[j] = (0..rows).map(|i| u32::from(a[i * cols + j]) << 8).sum();
    }
}

/// With a pitch of one, many iterations add to the same element.
#[inline(never)]
#[no_mangle]
pub fn kernel_pitch(a: &[u32], out: &mut [u32], n: usize, pitch: usize) {
    for j in 0..n {
        for i in 0..n {
            out[i * pitch + j] += a[i * n + j];
        }
    }
}

fn show<T: Debug>(mut out: Vec<T>, run: impl FnOnce(&mut [T])) {
    let _ = catch_unwind(AssertUnwindSafe(|| run(&mut out)));
    let digest = format!("{out:?}").bytes().fold(0u64, |sum, byte| sum.wrapping_mul(31).wrapping_add(byte.into()));
    println!("{digest:x}");
}

/// A matrix of one value, but for its last element.
fn matrix<T: Copy>(usual: T, last: T) -> Vec<T> {
    [vec![usual; N * N - 1], vec![last]].concat()
}

fn main() {
    std::panic::set_hook(Box::new(|info| println!("{info}")));
    let n = black_box(N);
    for (usual, last) in [(3, -7), (4095, 4095), (-5792, -5792), (-5793, -5793), (-8192, 0), (1, 46341), (0, i32::MIN)] {
        show(matrix(0, 0), |out| kernel_product(&matrix(usual, last), out, n));
    }
    show(matrix(0, 0), |out| kernel_product(&matrix(2, 2)[1..], out, n));
    show(matrix(0, 0), |out| kernel_product(&matrix(2, 2), &mut out[9..], n));
    for (usual, last, start) in [(5, 9, 1), ((1 << 26) - 1, 0, 63), ((1 << 26) - 1, 0, 64), (1, u32::MAX, 0), (1, 1, !63)] {
        show(vec![start; N], |out| kernel_in_place(&matrix(usual, last), out, n));
    }
    for (last, start) in [(5, 1), (1, i64::MIN + 3), (1, i64::MIN + 2), (i64::MAX / 3 + 1, 0), (-1, i64::MAX)] {
        show(matrix(0, start), |out| kernel_difference(&matrix(-2, last), out, n));
    }
    for rows in [100, 20_000, 65_793, 65_794] {
        show(vec![0; 8], |out| kernel_narrow(&vec![255; rows * 8], out, black_box(rows), black_box(8)));
    }
    show(vec![0; N], |out| kernel_narrow(&vec![255; 20_000 * N], out, black_box(20_000), n));
    for pitch in [N, 1, 0] {
        show(matrix(0, 0), |out| kernel_pitch(&matrix(1 << 27, 0), out, n, black_box(pitch)));
    }
}
