// A vector grows as it would have, and holds the same elements at a panic; expect: interchanged
// by default: single_ widened, kernel reordered
use std::hint::black_box;
use std::panic::{AssertUnwindSafe, catch_unwind};

#[inline(never)]
fn single_difference(a: &[f32], b: &[f32], out: &mut Vec<f32>) {
    for at in 0..a.len() {
        out.push((a[at] - b[at]).abs());
    }
}

#[inline(never)]
fn single_bytes(samples: &[f32], spare: usize) -> Vec<u8> {
    let mut out = Vec::with_capacity(spare);
    for sample in samples {
        out.extend_from_slice(&((sample * 100.0) as i16).to_le_bytes());
    }
    out
}

#[inline(never)]
fn kernel(samples: &[f32], frames: usize, length: usize, out: &mut Vec<f32>) {
    for frame in 0..frames {
        for at in 0..length {
            out.push(samples[frame * 16 + at] * (at as f32 * 0.01).cos());
        }
    }
}

fn show(out: &Vec<f32>, panicked: bool) {
    let digest = out.iter().fold(0u64, |digest, it| digest.rotate_left(5) ^ u64::from(it.to_bits()));
    println!("{digest:016x} {} {} {panicked}", out.len(), out.capacity());
}

fn main() {
    std::panic::set_hook(Box::new(|info| println!("{}", info.payload_as_str().unwrap_or_default())));
    let samples: Vec<f32> = (0..5000).map(|at: u32| (at * at % 1009) as f32 / 7.0).collect();
    for spare in [0, 1, 33, 999, 1000, 30_000] {
        for (count, other) in [(1000, 1000), (1000, 777), (31, 31), (32, 40), (0, 0)] {
            let mut out = Vec::with_capacity(black_box(spare));
            out.push(1.0);
            let run = || single_difference(black_box(&samples[..count]), black_box(&samples[9..9 + other]), &mut out);
            let panicked = catch_unwind(AssertUnwindSafe(run)).is_err();
            show(&out, panicked);
            let bytes = single_bytes(black_box(&samples[..count]), black_box(spare));
            println!("{} {}", bytes.iter().fold(0u64, |digest, &it| digest.rotate_left(5) ^ u64::from(it)), bytes.capacity());
        }
        for (frames, length) in [(200, 128), (400, 128), (50, 0), (3, 2000)] {
            let mut out = Vec::with_capacity(black_box(spare));
            let run = || kernel(black_box(&samples), black_box(frames), black_box(length), &mut out);
            let panicked = catch_unwind(AssertUnwindSafe(run)).is_err();
            show(&out, panicked);
        }
    }
}
