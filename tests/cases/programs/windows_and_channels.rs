// Windows that slide past both ends, tails of one slice, and pixels of any number of channels; expect: interchanged
// by default: kernel_ reordered
use std::hint::black_box;

#[inline(never)]
fn kernel_moving_sums(x: &[f32], radius: usize, out: &mut [f32]) {
    for (i, out) in out.iter_mut().enumerate() {
        *out = x[i.saturating_sub(radius)..(i + radius + 1).min(x.len())].iter().sum();
    }
}

#[inline(never)]
fn kernel_lags(x: &[f32], out: &mut [f32]) {
    for (lag, out) in out.iter_mut().enumerate() {
        *out = x.iter().zip(&x[lag..]).map(|(a, b)| a * b).sum();
    }
}

#[inline(never)]
fn kernel_channels(x: &[f32], weights: &[f32], width: usize, channels: usize, out: &mut [f32]) {
    for pixel in 0..width {
        for channel in 0..channels {
            let mut sum = 0.0;
            for (row, weight) in weights.iter().enumerate() {
                sum += weight * x[(row * width + pixel) * channels + channel];
            }
            out[pixel * channels + channel] = sum;
        }
    }
}

/// Prints whether the kernel panicked, and what it had written by then.
fn run(length: usize, kernel: impl FnOnce(&mut [f32])) {
    let mut out = vec![1.0f32; length];
    let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(|| kernel(black_box(&mut out))));
    let digest = out.iter().fold(0u64, |digest, it| (digest ^ u64::from(it.to_bits())).wrapping_mul(0x100000001b3));
    println!("{} {digest:016x}", outcome.is_ok());
}

fn main() {
    std::panic::set_hook(Box::new(|_| {}));
    let all: Vec<f32> = (0..9000).map(|at| (at * at % 1009) as f32 / 7.0 - 70.0).collect();
    let x = |length: usize| black_box(&all[..length]);
    for (length, radius, results) in [(3000, 9, 3000), (3000, 0, 3000), (300, 700, 300), (3000, 9, 3010), (3000, 9, 3011)] {
        run(results, |out| kernel_moving_sums(x(length), black_box(radius), out));
    }
    for (length, lags) in [(3000, 70), (300, 300), (300, 301), (300, 302)] {
        run(lags, |out| kernel_lags(x(length), out));
    }
    for (length, channels, results) in [(9000, 3, 1200), (9000, 1, 400), (9000, 0, 0), (8399, 3, 1200), (9000, 3, 1199)] {
        run(results, |out| kernel_channels(x(length), x(7), black_box(400), black_box(channels), out));
    }
}
