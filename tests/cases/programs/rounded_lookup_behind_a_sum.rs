// Each column's sum is rounded and looked up, which may panic; expect: interchanged
// by default: kernel widened
use std::hint::black_box;
use std::panic::{AssertUnwindSafe, catch_unwind, set_hook};

#[inline(never)]
#[unsafe(no_mangle)]
fn kernel(weights: &[f32], input: &[f32], curve: &[f32], out: &mut [f32]) {
    let wide = out.len();
    for column in 0..wide {
        let mut sum = 0.0;
        for (row, input) in input.iter().enumerate() {
            sum += weights[row * wide + column] * input;
        }
        out[column] = curve[sum.round() as usize] + sum.floor();
    }
}

fn main() {
    set_hook(Box::new(|panic| println!("{panic}")));
    let data: Vec<f32> = (0..200_000).map(|i| (i * 7919 % 1009) as f32 / 504.0).collect();
    for (wide, high, entries) in [(100, 90, 999), (1500, 120, 999), (3, 2, 9), (100, 90, 98), (700, 300, 999)] {
        let mut out = vec![0.0; wide];
        let work = || kernel(black_box(&data), black_box(&data[..high]), black_box(&data[..entries]), &mut out);
        let is_done = catch_unwind(AssertUnwindSafe(work)).is_ok();
        println!("{is_done} {:x}", out.iter().fold(0u32, |digest, it| digest.wrapping_mul(31) ^ it.to_bits()));
    }
}
