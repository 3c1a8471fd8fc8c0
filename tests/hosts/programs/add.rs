//! `program ROWS COLS` adds two matrices. With a third argument, an input is too short.

use std::hint::black_box;

#[rustfmt::skip]
#[inline(never)]
pub fn kernel(a: &[f64], b: &[f64], c: &mut [f64], rows: usize, cols: usize) {
    for j in 0..cols { // outer loop
        for i in 0..rows { // inner loop
            c[i * cols + j] = a[i * cols + j] + b[i * cols + j];
        }
    }
}

/// Prints the matrix when it is dropped, so a panic shows what was written before it.
struct Printed(Vec<f64>);

impl Drop for Printed {
    fn drop(&mut self) {
        println!("{:?}", self.0);
    }
}

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    let (rows, cols): (usize, usize) = (arguments[1].parse().unwrap(), arguments[2].parse().unwrap());
    // The usual hook prints the thread's number, which differs from run to run.
    std::panic::set_hook(Box::new(|panic| eprintln!("{panic}")));

    let a: Vec<f64> = (0..rows * cols).map(|n| (n % 251) as f64).collect();
    let b = vec![0.5; rows * cols - if arguments.len() > 3 { cols / 2 } else { 0 }];
    let mut c = Printed(vec![-1.0; rows * cols]);
    kernel(black_box(&a), black_box(&b), black_box(&mut c.0), rows, cols);
}
