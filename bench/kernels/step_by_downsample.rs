// Halve an image by averaging 2x2 blocks, looping x then y with .step_by(2).
mod harness;

use std::hint::black_box;

#[cfg(not(by_hand))]
#[inline(never)]
#[no_mangle]
pub fn kernel(src: &[f32], dst: &mut [f32], width: usize, height: usize) {
    for x in (0..width).step_by(2) {
        for y in (0..height).step_by(2) {
            let top = src[y * width + x] + src[y * width + x + 1];
            let bottom = src[(y + 1) * width + x] + src[(y + 1) * width + x + 1];
            dst[(y / 2) * (width / 2) + x / 2] = 0.25 * (top + bottom);
        }
    }
}

#[cfg(by_hand)]
#[inline(never)]
#[no_mangle]
pub fn kernel(src: &[f32], dst: &mut [f32], width: usize, height: usize) {
    for y in (0..height).step_by(2) {
        for x in (0..width).step_by(2) {
            let top = src[y * width + x] + src[y * width + x + 1];
            let bottom = src[(y + 1) * width + x] + src[(y + 1) * width + x + 1];
            dst[(y / 2) * (width / 2) + x / 2] = 0.25 * (top + bottom);
        }
    }
}

fn main() {
    let size = harness::size_or(1500);
    let (rows, cols) = harness::shape_or(2 * size, 2 * (size + size / 3));
    let (width, height) = (cols.next_multiple_of(2), rows.next_multiple_of(2));
    let mut random = harness::Random::new();
    let src = random.floats(width * height);
    let mut dst = random.floats(width * height / 4);

    kernel(black_box(&src), black_box(&mut dst), width, height);
    harness::print_checksum(&dst);
    harness::print_time(|| kernel(black_box(&src), black_box(&mut dst), width, height));
}
