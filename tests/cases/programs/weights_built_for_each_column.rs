// A resampler that builds weights for each column leaves the same writes before each panic; expect: same-output
// when forced: kernel reordered, kernel original
use std::hint::black_box;
use std::panic::{AssertUnwindSafe, catch_unwind};

#[inline(never)]
#[no_mangle]
pub fn kernel(from: &[f32], out: &mut [f32], taps: &[u8], rows: usize, cols: usize, pitch: usize) {
    let mut weights = Vec::new();
    for j in 0..cols {
        weights.clear();
        for tap in 0..taps[j] {
            weights.push(1.0 / (f32::from(tap) + j as f32 + 1.0));
        }
        let first = j / 2;
        for i in 0..rows {
            let mut sum = 0.0;
            for (tap, weight) in weights.iter().enumerate() {
                sum += weight * from[i * cols + first + tap];
            }
            out[i * pitch + j] = 0.5 * out[i * pitch + j] + sum;
        }
    }
}

fn main() {
    std::panic::set_hook(Box::new(|info| println!("{info}")));
    let (rows, cols) = (70, 300);
    let from: Vec<f32> = (0..rows * cols).map(|n| (n * 7 % 1013) as f32).collect();
    // Some columns have no weights, and some more than a record takes.
    let taps: Vec<u8> = (0..cols).map(|j| [0, 70].get(j % 97).copied().unwrap_or(1 + j as u8 % 9)).collect();
    let inputs = [(0, 0, 0, cols), (200, 0, 0, cols), (0, 50, 0, cols), (0, 0, 20, cols), (0, 0, 0, 260), (0, 0, 0, 7)];
    for (no_input, no_output, no_taps, pitch) in inputs {
        let mut out = vec![1.0; rows * cols - no_output];
        let run = || kernel(&from[no_input..], &mut out, &taps[no_taps..], black_box(rows), black_box(cols), pitch);
        let _ = catch_unwind(AssertUnwindSafe(run));
        println!("{:x}", out.iter().fold(0u64, |sum, it| sum.wrapping_mul(31).wrapping_add(it.to_bits().into())));
    }
}
