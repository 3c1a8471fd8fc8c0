// Out-of-place transposition with contiguous writes and strided reads.
mod harness;

use std::hint::black_box;

// One side is strided in either order, so a swap gains nothing.
// by_hand builds the same code.
#[inline(never)]
#[no_mangle]
pub fn kernel(src: &[f64], dst: &mut [f64], rows: usize, cols: usize) {
    for j in 0..cols {
        for i in 0..rows {
            dst[j * rows + i] = src[i * cols + j];
        }
    }
}

fn main() {
    let size = harness::size_or(1100);
    let (rows, cols) = harness::shape_or(size, size + size / 3);
    let mut random = harness::Random::new();
    let src = random.doubles(rows * cols);
    let mut dst = random.doubles(rows * cols);

    kernel(black_box(&src), black_box(&mut dst), rows, cols);
    harness::print_checksum(&dst);
    harness::print_time(|| kernel(black_box(&src), black_box(&mut dst), rows, cols));
}
