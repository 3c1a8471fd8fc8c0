//! Loops over pixels that Rust's conversions keep scalar. Each also runs on the numbers at the ends of its types.

use std::hint::black_box;

macro_rules! casts {
    ($($name:ident: $from:ty => $to:ty),*) => {
        $(#[inline(never)]
        #[no_mangle]
        fn $name(from: &[$from], to: &mut [$to]) {
            to.iter_mut().zip(from).for_each(|(to, from)| *to = (from * 2.0) as $to);
        })*

        fn run_casts(numbers: &[f64]) {
            $(let mut to = vec![0; numbers.len()];
            $name(&numbers.iter().map(|&number| number as $from).collect::<Vec<_>>(), &mut to);
            println!("{} {to:?}", stringify!($name));)*
        }
    };
}

casts!(
    to_u8: f32 => u8,
    to_i8: f32 => i8,
    to_i16: f64 => i16,
    to_i32: f32 => i32,
    to_u32: f32 => u32,
    wide_to_i32: f64 => i32
);

/// The second product is rounded before its sum, and the first is not.
#[inline(never)]
#[no_mangle]
fn fuses(from: &[f64], to: &mut [f64]) {
    to.iter_mut().zip(from).for_each(|(to, from)| *to = from.mul_add(0.1, *to) + from * 0.7);
}

/// The sums are cleared after their use, so the first pixel of a row starts from what the caller gives.
#[inline(never)]
#[no_mangle]
fn weighs_rows(pixels: &[[u8; 3]], width: usize, weights: &[f32], start: f32, out: &mut [[f32; 3]]) {
    let (mut red, mut green, mut blue) = (start, start, start);
    for x in 0..width {
        for (y, weight) in weights.iter().enumerate() {
            let pixel = pixels[y * width + x];
            red += f32::from(pixel[0]) * weight;
            green += f32::from(pixel[1]) * weight;
            blue += f32::from(pixel[2]) * weight;
        }
        out[x] = [red, green, blue];
        (red, green, blue) = (0.0, 0.0, 0.0);
    }
}

fn main() {
    let ends = [7, 8, 15, 16, 31, 32].into_iter().map(|bits| 2f64.powi(bits) / 2.0);
    let near = ends.flat_map(|end| [-128.0, -64.0, -0.75, -0.5, -0.25, 0.0, 0.25, 0.5, 256.0].map(|by| end + by));
    let odd = [f64::NAN, f64::INFINITY, 0.0, 0.3, 1e-40, 1e30];
    let numbers: Vec<f64> = near.chain(odd).flat_map(|number| [number, -number]).cycle().take(1500).collect();
    run_casts(black_box(&numbers));

    let (from, mut to): (Vec<_>, Vec<_>) = (0..1500).map(|at| (1.0 / f64::from(at + 3), f64::from(at) / 7e4)).unzip();
    fuses(black_box(&from), &mut to);
    println!("{to:?}");

    let pixels: Vec<_> = (0..700 * 90).map(|at: u32| [7, 11, 13].map(|by| (at * by / 5) as u8)).collect();
    let (weights, mut out) = ((0..90).map(|at| 1.0 / (at + 2) as f32).collect::<Vec<_>>(), vec![[0.0; 3]; 700]);
    weighs_rows(black_box(&pixels), black_box(700), &weights, black_box(2.0), &mut out);
    println!("{out:?}");
}
