// Sums and counters of 64 bits are narrowed only while they fit 32; expect: interchanged
// by default: single_ widened, kernel reordered
use std::hint::black_box;

#[inline(never)]
fn kernel(pixels: &[u8], out: &mut [f32], width: usize, height: usize, start: isize, weight: isize) {
    for x in 0..width {
        let mut sum = start;
        for y in 0..height {
            sum += weight * (isize::from(pixels[y * width + x]) - 100);
            out[y * width + x] = sum as f32 * 0.25;
        }
    }
}

#[inline(never)]
fn single_ramp(samples: &mut [f32], first: usize) {
    for (at, sample) in samples.iter_mut().enumerate() {
        *sample *= first.wrapping_add(at) as f32;
    }
}

#[inline(never)]
fn single_mix(pixels: &[u8], out: &mut [u16], weight: i64, divisor: i64) {
    let divisor = divisor.max(1);
    for (out, &pixel) in out.iter_mut().zip(pixels) {
        *out = ((i64::from(pixel) * weight - 77) / divisor) as u16;
    }
}

fn show(numbers: impl Iterator<Item = u32>) {
    println!("{:016x}", numbers.fold(0u64, |digest, it| digest.wrapping_mul(1099511628211) ^ u64::from(it)));
}

fn main() {
    let pixels: Vec<u8> = (0..300 * 200).map(|at: u32| if at % 300 == 7 { 255 } else { (at * 37 % 251) as u8 }).collect();
    let edge = i32::MAX as isize;
    for (start, weight) in [(0, 1), (-5, -3), (edge - 20_000, 1), (-edge, 1), (0, 69_300), (1 << 40, 2), (3, 1 << 32)] {
        let mut out = vec![0.0; pixels.len()];
        kernel(&pixels, &mut out, black_box(300), black_box(200), black_box(start), black_box(weight));
        show(out.iter().map(|it| it.to_bits()));
    }
    for first in [0, (1 << 31) - 1000, (1 << 31) - 999, (1 << 32) - 500, usize::MAX - 500] {
        let mut samples = vec![1.5; black_box(1000)];
        single_ramp(&mut samples, black_box(first));
        show(samples.iter().map(|it| it.to_bits()));
    }
    for (weight, divisor) in [(3, 7), (-9, 2), (8_421_505, 3), (-8_421_505, 3), (1 << 33, 1 << 20), (5, (1 << 32) + 2)] {
        let mut out = vec![0; black_box(1000)];
        single_mix(&pixels, &mut out, black_box(weight), black_box(divisor));
        show(out.iter().map(|&it| it.into()));
    }
}
