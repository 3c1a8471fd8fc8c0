//! Three nests that are inlined into `caller`, beside one of its own.

use std::hint::black_box;

#[inline]
fn plain(a: &mut [u32], n: usize) {
    for j in 0..n {
        for i in 0..n {
            a[i * n + j] ^= i as u32;
        }
    }
}

#[inline(always)]
fn always(a: &mut [u32], n: usize) {
    for j in 0..n {
        for i in 0..n {
            a[i * n + j] *= 5;
        }
    }
}

fn through_helper(a: &mut [u32], n: usize) {
    (0..n).for_each(|j| (0..n).for_each(|i| a[i * n + j] += j as u32));
}

#[inline(never)]
fn caller(a: &mut [u32], n: usize) {
    plain(a, n);
    always(a, n);
    through_helper(a, n);
    for j in 0..n {
        for i in 0..n {
            a[i * n + j] *= 9;
        }
    }
}

fn main() {
    let mut a = vec![1; 256 * 256];
    caller(black_box(&mut a), black_box(256));
    println!("{}", a[7 * 256 + 9]);
}
