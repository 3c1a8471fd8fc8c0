// A load that only a panic uses must not find what a copy stored before it gave up; expect: same-output
use std::hint::black_box;
use std::panic::{AssertUnwindSafe, catch_unwind};

#[inline(never)]
#[no_mangle]
pub fn replaced(a: &[f32], out: &mut [i32], rows: usize, cols: usize) {
    for j in 0..cols {
        let sum: f32 = (0..rows).map(|i| a[i * cols + j]).sum();
        let old = std::mem::replace(&mut out[j], sum as i32);
        assert!(sum < 1e6, "was {}", { old });
    }
}

#[inline(never)]
#[no_mangle]
pub fn mixed(a: &[f32], out: &mut [i32], rows: usize, cols: usize) {
    let mut seen = 0;
    for j in 0..cols {
        let sum: f32 = (0..rows).map(|i| a[i * cols + j]).sum();
        assert!(sum < 1e6, "saw {}", { seen });
        seen ^= out[j];
        out[j] = sum as i32;
    }
}

fn main() {
    std::panic::set_hook(Box::new(|info| println!("{info}")));
    let (rows, cols) = black_box((40, 50));
    let mut a: Vec<f32> = (0..rows * cols).map(|at| (at * 7919 % 1013) as f32 / 9.0).collect();
    a[17] = 2e6;
    for kernel in [replaced, mixed] {
        let mut out = vec![7; cols];
        let _ = catch_unwind(AssertUnwindSafe(|| kernel(&a, &mut out, rows, cols)));
        println!("{out:?}");
    }
}
