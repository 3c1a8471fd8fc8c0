// The textbook transposition in tiles of 32 by 32. It must not get slower.
#[path = "../harness/mod.rs"]
mod harness;

use std::hint::black_box;

#[inline(never)]
#[no_mangle]
pub fn kernel(src: &[f32], out: &mut [f32], width: usize, height: usize) {
    for top in (0..height).step_by(32) {
        for left in (0..width).step_by(32) {
            for y in top..(top + 32).min(height) {
                for x in left..(left + 32).min(width) {
                    out[x * height + y] = src[y * width + x];
                }
            }
        }
    }
}

fn main() {
    let size = harness::size_or(3000);
    let (height, width) = harness::shape_or(size, size * 4 / 3);
    let src = harness::Random::new().floats(width * height);
    let mut out = vec![0.0; width * height];

    kernel(black_box(&src), &mut out, width, height);
    harness::print_checksum(&out);
    harness::print_time(|| kernel(black_box(&src), black_box(&mut out), width, height));
}
