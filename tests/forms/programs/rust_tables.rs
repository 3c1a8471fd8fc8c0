//! Bounds and conditions that come from tables, in Rust.

mod harness;

use harness::Window;

// form: Each column has a depth of its own
fn depths(a: &[f64], depth: &[u32], out: &mut [f64], cols: usize) { // gains beyond the cache
    for j in 0..cols {
        for i in 0..depth[j] as usize {
            out[i * cols + j] += 2.0 * a[i * cols + j];
        }
    }
}

fn depths_sum(a: &[f64], depth: &[u32], out: &mut [f64], cols: usize) { // gains beyond the cache
    for j in 0..cols {
        let mut sum = 0.0;
        for i in 0..depth[j] as usize {
            sum += a[i * cols + j];
        }
        out[j] = sum;
    }
}

// form: A knapsack with the money outermost
fn knapsack(cost: &[usize], best: &mut [u32], items: usize, purse: usize) {
    for money in 0..purse {
        for item in 0..items {
            let mut value = best[item * purse + money];
            if money >= cost[item] {
                value = value.max(best[item * purse + money - cost[item]] ^ item as u32);
            }
            best[(item + 1) * purse + money] = value;
        }
    }
}

// form: Taps at offsets from a table, which count only inside the row
fn taps_sum(a: &[f32], taps: &[(isize, f32)], out: &mut [f32], rows: usize, cols: usize) {
    for y in 0..rows {
        for x in 0..cols {
            let mut sum = 0.0;
            for &(offset, weight) in taps {
                let at = x as isize + offset;
                if at >= 0 && at < cols as isize {
                    sum += weight * a[y * cols + at as usize];
                }
            }
            out[y * cols + x] = sum;
        }
    }
}

// form: Each row of the result has a window with a start and a `Vec` of weights
fn windows_sum(a: &[f32], windows: &[Window], out: &mut [f32], cols: usize) { // gains beyond the cache
    for x in 0..cols {
        for (y, window) in windows.iter().enumerate() {
            let mut sum = 0.0;
            for (k, weight) in window.weights.iter().enumerate() {
                sum += weight * a[(window.start + k) * cols + x];
            }
            out[y * cols + x] = sum;
        }
    }
}

fn main() {
    run! {
        with_depths: depths, depths_sum;
        with_costs: knapsack;
        with_taps: taps_sum;
        with_windows: windows_sum;
    }
}
