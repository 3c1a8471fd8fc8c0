// Windows with a `Vec` of weights each are empty, too long or misplaced, or their table is short; expect: same-output
// when forced: by_iterators reordered, by_iterators original, by_index reordered, by_index original
use std::hint::black_box;
use std::panic::{AssertUnwindSafe, catch_unwind};

const SIDE: usize = 48;

#[derive(Clone)]
pub struct Window {
    start: usize,
    weights: Vec<f32>,
}

#[inline(never)]
#[no_mangle]
pub fn by_iterators(from: &[f32], windows: &[Window], to: &mut [f32], cols: usize) {
    for x in 0..cols {
        for (y, window) in windows.iter().enumerate() {
            let terms = window.weights.iter().enumerate();
            let index = |k: usize| window.start.wrapping_add(k).wrapping_mul(cols).wrapping_add(x);
            to[y * cols + x] = terms.fold(0.0, |sum, (k, weight)| sum + weight * from[index(k)]);
        }
    }
}

#[inline(never)]
#[no_mangle]
pub fn by_index(from: &[f32], windows: &[Window], to: &mut [f32], cols: usize) {
    for y in 0..cols {
        for x in 0..cols {
            let mut sum = 0.0;
            for k in 0..windows[y].weights.len() {
                sum += windows[y].weights[k] * from[windows[y].start.wrapping_add(k).wrapping_mul(cols).wrapping_add(x)];
            }
            to[y * cols + x] = sum;
        }
    }
}

#[inline(never)]
#[no_mangle]
pub fn along_rows(from: &[f32], windows: &[Window], to: &mut [f32], cols: usize) {
    for (line, results) in from.chunks_exact(cols).zip(to.chunks_exact_mut(cols)) {
        for (result, window) in results.iter_mut().zip(windows) {
            *result = line[window.start..].iter().zip(&window.weights).map(|(value, weight)| value * weight).sum();
        }
    }
}

fn main() {
    std::panic::set_hook(Box::new(|info| println!("{info}")));
    let from: Vec<f32> = (0..SIDE * SIDE).map(|n| (n * 7 % 101) as f32 / 7.0).collect();
    let window = |start: usize, length: usize| Window { start, weights: (0..length).map(|k| 0.3 + k as f32).collect() };
    let usual: Vec<_> = (0..SIDE).map(|y| window(y / 2, 3 + y % 5)).collect();
    let odd = [(4, 5), (4, 0), (usize::MAX, 0), (usize::MAX, 2), (SIDE - 2, 2), (SIDE - 2, 3), (1 << 60, 1), (0, SIDE)];
    let mut tables = vec![usual[..SIDE / 2].to_vec(), Vec::new()];
    for (start, length) in odd {
        for row in [0, 20, SIDE - 1] {
            let mut table = usual.clone();
            table[row] = window(start, length);
            tables.push(table);
        }
    }
    for table in &tables {
        for kernel in [by_iterators, by_index, along_rows] {
            let mut to = vec![0.5; SIDE * SIDE];
            let _ = catch_unwind(AssertUnwindSafe(|| kernel(&from, table, &mut to, black_box(SIDE))));
            println!("{}", to.iter().fold(0u64, |sum, value| sum.wrapping_mul(31) ^ u64::from(value.to_bits())));
        }
    }
}
