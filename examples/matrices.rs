//! Adds two matrices column by column, and says how long that took.

use std::{hint::black_box, time::Instant};

fn add(a: &[f64], b: &[f64], c: &mut [f64], rows: usize, cols: usize) {
    for j in 0..cols {
        for i in 0..rows {
            c[i * cols + j] = a[i * cols + j] + b[i * cols + j];
        }
    }
}

fn main() {
    let (rows, cols) = black_box((1500, 2000));
    let a: Vec<f64> = (0..rows * cols).map(|n| (n % 97) as f64).collect();
    let b: Vec<f64> = (0..rows * cols).map(|n| (n % 89) as f64).collect();
    let mut c = vec![0.0; rows * cols];

    let mut best = f64::INFINITY;
    for _ in 0..10 {
        let start = Instant::now();
        add(black_box(&a), black_box(&b), black_box(&mut c), rows, cols);
        best = best.min(start.elapsed().as_secs_f64());
    }
    println!("total {}", c.iter().sum::<f64>());
    eprintln!("in {:.1} ms", best * 1e3);
}
