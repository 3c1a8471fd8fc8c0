// A panic while a column is copied, or behind that, frees the copy once and leaves the same sums; expect: interchanged
use std::hint::black_box;
use std::panic::{AssertUnwindSafe, catch_unwind};

#[inline(never)]
#[no_mangle]
pub fn kernel(from: &[f64], sums: &mut [f64], rows: usize, cols: usize) {
    assert!((1..1 << 20).contains(&rows));
    for j in 0..cols {
        let column: Vec<f64> = (0..rows).map(|i| from[i * cols + j]).collect();
        sums[j] = column.iter().rev().fold(0.0, |sum, value| 0.5 * sum + value);
    }
}

fn main() {
    std::panic::set_hook(Box::new(|info| println!("{info}")));
    let from: Vec<f64> = (0..300 * 300).map(|n| f64::from(n * 7 % 1013)).collect();
    for (missing, room) in [(0, 300), (100, 300), (0, 150)] {
        let mut sums = vec![0.0; room];
        let from = &from[missing..];
        let _ = catch_unwind(AssertUnwindSafe(|| kernel(from, &mut sums, black_box(300), black_box(300))));
        println!("{sums:?}");
    }
}
