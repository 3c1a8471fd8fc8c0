// LLVM makes two loops of one whose `continue` leaves the sum as it is; expect: interchanged
// by default: kernel reordered
use std::hint::black_box;

#[inline(never)]
fn kernel(cells: &[f32], weights: &[f32], width: usize, left_out: usize, out: &mut [f32]) {
    for (col, out) in out.iter_mut().enumerate() {
        let mut sum = 0.0;
        for (row, weight) in weights.iter().enumerate() {
            if row == left_out {
                continue;
            }
            sum += weight * cells[row * width + col];
        }
        *out = sum;
    }
}

fn main() {
    let cells: Vec<f32> = (0..500 * 400).map(|at: u64| (at * at % 1009) as f32 / 7.0).collect();
    // The last row need not be there if it is left out.
    for (rows, left_out) in [(400, 0), (400, 399), (400, 17), (400, 400), (401, 400), (1, 0), (0, 0)] {
        let mut out = vec![1.0; black_box(500)];
        kernel(&cells, black_box(&cells[9..9 + rows]), black_box(500), black_box(left_out), &mut out);
        println!("{:016x}", out.iter().fold(0u64, |digest, it| digest.rotate_left(5) ^ u64::from(it.to_bits())));
    }
}
