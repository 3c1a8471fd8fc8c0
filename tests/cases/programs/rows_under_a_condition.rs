// Rows of a Vec<Vec<T>> that are indexed only under a condition, some of them missing; expect: same-output
use std::hint::black_box;

#[inline(never)]
#[no_mangle]
pub fn kernel(from: &[Vec<f64>], to: &mut [Vec<f64>], rows: usize, cols: usize) {
    for j in 0..cols {
        for i in 0..rows {
            if from[i][j] > 50.0 {
                to[i][j] = from[i][j];
            }
        }
    }
}

#[inline(never)]
#[no_mangle]
pub fn kernel_of_vectors(from: &Vec<Vec<f64>>, to: &mut Vec<Vec<f64>>, rows: usize, cols: usize) {
    for j in 0..cols {
        for i in 0..rows {
            if from[i][j] > 20.0 {
                to[i][j] += from[i][j];
            }
        }
    }
}

fn main() {
    let (rows, cols) = black_box((80, 70));
    let from: Vec<Vec<f64>> = (0..rows).map(|i| (0..cols).map(|j| if i < 60 { ((i * 7 + j * 13) % 100) as f64 } else { 0.0 }).collect()).collect();
    for kept in [rows, 60] {
        let mut to = vec![vec![1.0; cols]; kept];
        kernel(black_box(&from), black_box(&mut to), rows, cols);
        kernel_of_vectors(black_box(&from), black_box(&mut to), rows, cols);
        println!("{}", to.iter().flatten().fold(0.0, |digest, value| digest * 0.999 + value));
    }
}
