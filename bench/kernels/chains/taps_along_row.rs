// Horizontal FIR filter of a grey picture. The innermost loop is a short float sum, so x must move inside.
#[path = "../harness/mod.rs"]
mod harness;

use std::hint::black_box;

#[cfg(not(by_hand))]
#[inline(never)]
#[no_mangle]
pub fn kernel(src: &[u8], out: &mut [u8], width: usize, height: usize, taps: &[f32]) {
    let across = width - taps.len() + 1;
    for y in 0..height {
        for x in 0..across {
            let mut level = 0.0;
            for (t, weight) in taps.iter().enumerate() {
                level += src[y * width + x + t] as f32 * weight;
            }
            out[y * width + x] = level as u8;
        }
    }
}

#[cfg(by_hand)]
#[inline(never)]
#[no_mangle]
pub fn kernel(src: &[u8], out: &mut [u8], width: usize, height: usize, taps: &[f32]) {
    let across = width - taps.len() + 1;
    let mut levels = vec![0.0f32; across];
    for y in 0..height {
        levels.fill(0.0);
        for (t, weight) in taps.iter().enumerate() {
            for (level, &p) in levels.iter_mut().zip(&src[y * width + t..][..across]) {
                *level += p as f32 * weight;
            }
        }
        for (p, &level) in out[y * width..][..across].iter_mut().zip(&levels) {
            *p = level as u8;
        }
    }
}

fn main() {
    let size = harness::size_or(1080);
    let (height, across) = harness::shape_or(size, size * 16 / 9);
    let taps: Vec<f32> = (0..black_box(13)).map(|t: i32| (7 - (t - 6).abs()) as f32 / 49.0).collect();
    let width = across + taps.len() - 1;
    let src = harness::Random::new().bytes(width * height);
    let mut out = vec![0; width * height];

    kernel(black_box(&src), &mut out, width, height, &taps);
    harness::print_checksum(&out);
    harness::print_time(|| kernel(black_box(&src), black_box(&mut out), width, height, &taps));
}
