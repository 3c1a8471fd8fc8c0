// Windows at positions from floats, which run off the end of the samples; expect: interchanged
// by default: kernel reordered, triangle reordered
use std::hint::black_box;
use std::panic::{AssertUnwindSafe, catch_unwind, set_hook};

#[inline(never)]
#[unsafe(no_mangle)]
fn kernel(samples: &[f32], taps: &[f32], out: &mut [f32], ratio: f64) {
    let mut time = 0.0;
    for out in out {
        let start = time as usize;
        *out = samples[start..start + taps.len()].iter().zip(taps).map(|(a, b)| a * b).sum();
        time += ratio;
    }
}

#[inline(never)]
#[unsafe(no_mangle)]
fn triangle(packed: &[f32], x: &[f32], out: &mut [f32]) {
    let mut k = 0;
    for i in 0..x.len() {
        let mut sum = 0.0;
        for j in 0..i + 1 {
            sum += packed[k] * x[j];
            k += 1;
        }
        out[i] = sum;
    }
}

fn run(work: impl FnOnce(&mut [f32])) {
    let mut out = vec![0.0; 900];
    let is_done = catch_unwind(AssertUnwindSafe(|| work(&mut out))).is_ok();
    println!("{is_done} {:x}", out.iter().fold(0u32, |digest, it| digest.wrapping_mul(31) ^ it.to_bits()));
}

fn main() {
    set_hook(Box::new(|panic| println!("{panic}")));
    let data: Vec<f32> = (0..60_000).map(|i| (i * 7919 % 1000) as f32 / 999.0).collect();
    for ratio in [1.37, 0.01, 70.3, -1.0, f64::NAN, 1e300] {
        run(|out| kernel(black_box(&data), black_box(&data[..128]), out, black_box(ratio)));
    }
    for side in [0, 3, 300, 400] {
        run(|out| triangle(black_box(&data), black_box(&data[..side]), out));
    }
}
