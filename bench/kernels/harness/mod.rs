//! Shared by the kernels in Rust. The command line and the output are described in bench/README.md.

#![allow(dead_code)]

use std::env;
use std::hint::black_box;
use std::time::{Duration, Instant};

fn argument(position: usize) -> Option<usize> {
    env::args().nth(position).map(|text| text.parse().expect("a size is a number"))
}

fn given_shape() -> Option<(usize, usize)> {
    argument(1).zip(argument(2))
}

/// SIZE, or ROWS, or else the kernel's own size.
pub fn size_or(own_size: usize) -> usize {
    black_box(argument(1).unwrap_or(own_size))
}

/// The rows and the columns.
pub fn shape_or(rows: usize, cols: usize) -> (usize, usize) {
    black_box(given_shape().unwrap_or((rows, cols)))
}

/// The third size of a product with a ROWS x COLS operand. It shrinks as that operand grows, to bound the work.
pub fn depth_or(from_size: usize) -> usize {
    black_box(given_shape().map_or(from_size, |(rows, cols)| rows.min(cols).min((1 << 25) / (rows * cols + 1) + 4)))
}

pub struct Random(u64);

impl Random {
    pub fn new() -> Self {
        Self(1)
    }

    fn bits(&mut self) -> u64 {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        self.0 >> 11
    }

    fn double(&mut self) -> f64 {
        self.bits() as f64 / (1u64 << 53) as f64 - 0.5
    }

    pub fn doubles(&mut self, count: usize) -> Vec<f64> {
        (0..count).map(|_| self.double()).collect()
    }

    pub fn floats(&mut self, count: usize) -> Vec<f32> {
        (0..count).map(|_| self.double() as f32).collect()
    }

    pub fn bytes(&mut self, count: usize) -> Vec<u8> {
        (0..count).map(|_| (self.bits() >> 45) as u8).collect()
    }
}

pub fn print_checksum<'a, T: Copy + Into<f64> + 'a>(values: impl IntoIterator<Item = &'a T>) {
    let checksum = values.into_iter().fold(0xcbf29ce484222325u64, |hash, &value| {
        let hash = (hash ^ value.into().to_bits()).wrapping_mul(0x9e3779b97f4a7c15);
        hash ^ (hash >> 29)
    });
    println!("checksum {checksum:016x}");
}

/// Repeats `call` and prints its best time. A batch of calls grows until it is long enough for the clock.
pub fn print_time<R>(mut call: impl FnMut() -> R) {
    let budget = env::var("KERNEL_SECONDS").map_or(0.1, |text| text.parse().expect("a number of seconds"));
    let deadline = Instant::now() + Duration::from_secs_f64(budget);
    let (mut batch, mut best) = (1u32, f64::INFINITY);
    loop {
        let start = Instant::now();
        for _ in 0..batch {
            black_box(call());
        }
        let elapsed = start.elapsed();
        best = best.min(elapsed.as_secs_f64() / f64::from(batch));
        if start + elapsed >= deadline {
            break;
        }
        if elapsed < Duration::from_micros(100) {
            batch *= 2;
        }
    }
    eprintln!("seconds {best:.6e}");
}
