// Scale each column of a Vec<Vec<f64>> in place, with bounds taken from len().
mod harness;

use std::hint::black_box;

#[cfg(not(by_hand))]
#[inline(never)]
#[no_mangle]
pub fn kernel(table: &mut Vec<Vec<f64>>, scale: &[f64]) {
    if table.is_empty() {
        return;
    }
    for j in 0..table[0].len() {
        for i in 0..table.len() {
            table[i][j] *= scale[j];
        }
    }
}

#[cfg(by_hand)]
#[inline(never)]
#[no_mangle]
pub fn kernel(table: &mut Vec<Vec<f64>>, scale: &[f64]) {
    if table.is_empty() {
        return;
    }
    for i in 0..table.len() {
        for j in 0..table[0].len() {
            table[i][j] *= scale[j];
        }
    }
}

fn main() {
    let size = harness::size_or(750);
    let (rows, cols) = harness::shape_or(4 * size, size);
    let mut random = harness::Random::new();
    let mut table: Vec<Vec<f64>> = (0..rows).map(|_| random.doubles(cols)).collect();
    let mut scale: Vec<f64> = random.doubles(cols).iter().map(|v| 1.0 + 0.1 * v).collect();

    kernel(black_box(&mut table), black_box(&scale));
    harness::print_checksum(table.iter().flatten());
    // Any other factor would lead to subnormal numbers, which are slow, or to infinity.
    scale.fill(-1.0);
    harness::print_time(|| kernel(black_box(&mut table), black_box(&scale)));
}
