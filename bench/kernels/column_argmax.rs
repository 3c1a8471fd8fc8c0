// The row of the largest value in each column.
mod harness;

use std::hint::black_box;

#[cfg(not(by_hand))]
#[inline(never)]
#[no_mangle]
pub fn kernel(scores: &[f32], winners: &mut [u32], rows: usize, cols: usize) {
    for j in 0..cols {
        let (mut best, mut at) = (f32::NEG_INFINITY, 0);
        for i in 0..rows {
            if scores[i * cols + j] > best {
                best = scores[i * cols + j];
                at = i as u32;
            }
        }
        winners[j] = at;
    }
}

#[cfg(by_hand)]
#[inline(never)]
#[no_mangle]
pub fn kernel(scores: &[f32], winners: &mut [u32], rows: usize, cols: usize) {
    let mut best = vec![f32::NEG_INFINITY; cols];
    winners[..cols].fill(0);
    for i in 0..rows {
        for j in 0..cols {
            if scores[i * cols + j] > best[j] {
                best[j] = scores[i * cols + j];
                winners[j] = i as u32;
            }
        }
    }
}

fn main() {
    let size = harness::size_or(1500);
    let (rows, cols) = harness::shape_or(3 * size, size);
    let mut random = harness::Random::new();
    let scores = random.floats(rows * cols);
    let mut winners = vec![1; cols];

    kernel(black_box(&scores), black_box(&mut winners), rows, cols);
    harness::print_checksum(&winners);
    harness::print_time(|| kernel(black_box(&scores), black_box(&mut winners), rows, cols));
}
