// Products as three plain loops over slices. Prints a hash of the result for each size.

use std::hint::black_box;

#[inline(never)]
fn product_f64([m, n, k]: [usize; 3], a: &[f64], b: &[f64], c: &mut [f64]) {
    for i in 0..m {
        for j in 0..n {
            for p in 0..k {
                c[i * n + j] += a[i * k + p] * b[p * n + j];
            }
        }
    }
}

#[inline(never)]
fn product_of_rows([m, n, k]: [usize; 3], a: &[f32], b: &[f32], c: &mut [f32]) {
    for i in 0..m {
        for j in 0..n {
            let mut sum = 0.0;
            for p in 0..k {
                sum += a[i * k + p] * b[j * k + p];
            }
            c[i * n + j] = sum;
        }
    }
}

fn numbers<T: From<f32>>(count: usize, period: usize) -> Vec<T> {
    (0..count).map(|at| T::from(((at % period) as f32 - 40.0) / 7.0)).collect()
}

fn run<T: From<f32> + Into<f64>>(kernel: fn([usize; 3], &[T], &[T], &mut [T])) {
    let sizes = [[0, 9, 9], [9, 9, 0], [1, 1, 1], [1, 67, 45], [67, 1, 45], [17, 49, 19], [9, 487, 13], [51, 53, 131]];
    for [m, n, k] in black_box(sizes) {
        let mut c = numbers(m * n, 5);
        black_box(kernel)([m, n, k], &numbers(m * k, 97), &numbers(k * n, 89), &mut c);
        let hash = c.into_iter().fold(0u64, |hash, x| hash.wrapping_mul(1_000_003).rotate_left(7) ^ x.into().to_bits());
        println!("{m} {n} {k}: {hash:x}");
    }
}

fn main() {
    run(product_f64);
    run(product_of_rows);
}
