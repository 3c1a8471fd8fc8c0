//! A product over `chunks`, whose last row may be short, and a filter that leaves out what lies beyond the image.

use std::hint::black_box;

#[inline(never)]
fn chunked_product(n: usize, terms: usize, a: &[f64], b: &[f64], c: &mut [f64]) {
    for (factors, results) in a.chunks(terms).zip(c.chunks_mut(n)) {
        for (factor, row) in factors.iter().zip(b.chunks(n)) {
            results.iter_mut().zip(row).for_each(|(result, x)| *result += factor * x);
        }
    }
}

#[inline(never)]
fn padded_filter(n: isize, side: isize, image: &[f64], weights: &[f64], out: &mut [f64]) {
    for y in 0..n {
        for x in 0..n {
            let mut sum = 0.0;
            for dy in 0..side {
                for dx in 0..side {
                    let (row, column) = (y + dy - side / 2, x + dx - side / 2);
                    if row >= 0 && row < n && column >= 0 && column < n {
                        sum += image[(row * n + column) as usize] * weights[(dy * side + dx) as usize];
                    }
                }
            }
            out[(y * n + x) as usize] = sum;
        }
    }
}

fn main() {
    let n = black_box(131);
    let numbers = |modulus: usize| (0..n * n).map(|at| (at % modulus) as f64 / 7.0 - 5.0).collect::<Vec<_>>();
    let (a, b, mut c) = (numbers(97), numbers(89), numbers(5));
    let show = |c: &[f64]| println!("{:x}", c.iter().fold(0_u64, |hash, x| hash.wrapping_mul(1_000_003) ^ x.to_bits()));
    for [from_a, from_b, from_c] in black_box([[0, 0, 0], [3, 0, 0], [0, 3, 0], [0, 0, 3]]) {
        chunked_product(n, black_box(n), &a[from_a..], &b[from_b..], &mut c[from_c..]);
        show(&c);
    }
    padded_filter(n as isize, black_box(7), &a, &b, &mut c);
    show(&c);
}
