// A vector has a sum for each channel, and is copied to the result; expect: interchanged
// by default: kernel joined, allocating joined
use std::hint::black_box;
use std::panic::{AssertUnwindSafe, catch_unwind, set_hook};

#[inline(never)]
#[unsafe(no_mangle)]
fn kernel(out: &mut [f32], samples: &[f32], taps: &[f32], frames: usize, channels: usize) {
    let mut sums = vec![0.0; channels];
    for frame in 0..frames {
        sums.fill(0.0);
        for (tap, weight) in taps.iter().enumerate() {
            for channel in 0..channels {
                sums[channel] += samples[(frame + tap) * channels + channel] * weight;
            }
        }
        out[frame * channels..][..channels].copy_from_slice(&sums);
    }
}

// The plugin does not know that the length of this `zip` is the number of channels.
#[inline(never)]
#[unsafe(no_mangle)]
fn zipping(out: &mut [f32], samples: &[f32], taps: &[f32], frames: usize, channels: usize) {
    let mut sums = vec![0.0; channels];
    for frame in 0..frames {
        sums.fill(0.0);
        for (tap, weight) in taps.iter().enumerate() {
            for (sum, sample) in sums.iter_mut().zip(&samples[(frame + tap) * channels..][..channels]) {
                *sum += sample * weight;
            }
        }
        out[frame * channels..][..channels].copy_from_slice(&sums);
    }
}

#[inline(never)]
#[unsafe(no_mangle)]
fn allocating(out: &mut [f32], samples: &[f32], taps: &[f32], frames: usize, channels: usize) {
    for frame in 0..frames {
        let mut sums = vec![0.0; channels];
        for (tap, weight) in taps.iter().enumerate() {
            for channel in 0..channels {
                sums[channel] += samples[(frame + tap) * channels + channel] * weight;
            }
        }
        out[frame * channels..(frame + 1) * channels].copy_from_slice(&sums);
    }
}

fn main() {
    set_hook(Box::new(|panic| println!("{panic}")));
    let data: Vec<f32> = (0..4000).map(|i| (i * 7919 % 1009) as f32 / 504.0).collect();
    for filter in [kernel, zipping, allocating] {
        // With six channels the result is too short, and with nine the samples are.
        for (channels, room) in [(0, 0), (1, 600), (2, 1200), (5, 3000), (6, 3333), (9, 5400)] {
            let mut out = vec![0.0; room];
            let work = || black_box(filter)(&mut out, &data, &data[..9], 600, channels);
            let is_done = catch_unwind(AssertUnwindSafe(work)).is_ok();
            println!("{is_done} {:x}", out.iter().fold(0u32, |digest, it| digest.wrapping_mul(31) ^ it.to_bits()));
        }
    }
}
