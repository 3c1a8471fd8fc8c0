// An `unwrap` of what a helper returns panics as written, whichever way gave `None`; expect: interchanged
// when forced: kernel_by_size reordered, kernel_by_size original
use std::hint::black_box;
use std::panic::{AssertUnwindSafe, catch_unwind};

const N: usize = 200;

#[inline(never)]
fn column_sum(a: &[f64], rows: usize, pitch: usize, limit: usize) -> Option<f64> {
    if rows == 0 || a.len() < limit {
        return None;
    }
    Some((0..rows).map(|i| a[i * pitch]).sum())
}

#[inline(never)]
fn positive_sum(a: &[f64], rows: usize, pitch: usize) -> Option<f64> {
    (0..rows).try_fold(0.0, |sum, i| (a[i * pitch] > 0.0).then_some(sum + a[i * pitch]))
}

#[inline(never)]
#[no_mangle]
pub fn kernel_by_size(a: &[f64], out: &mut [f64], rows: usize, limit: usize) {
    for j in 0..out.len() {
        out[j] = column_sum(&a[j..], rows, out.len(), limit).unwrap();
    }
}

#[inline(never)]
#[no_mangle]
pub fn by_data(a: &[f64], out: &mut [f64], rows: usize) {
    for j in 0..out.len() {
        out[j] = positive_sum(&a[j..], rows, out.len()).unwrap();
    }
}

fn show(run: impl FnOnce(&mut [f64])) {
    let mut out = vec![-1.0; black_box(N)];
    let _ = catch_unwind(AssertUnwindSafe(|| run(&mut out)));
    println!("{:?}", out.iter().sum::<f64>());
}

fn main() {
    std::panic::set_hook(Box::new(|info| println!("{info}")));
    let mut a: Vec<f64> = (0..N * N).map(|at| 1.0 / (at % 89 + 1) as f64).collect();
    for (rows, limit) in [(N, 0), (0, 0), (N, N * N - N + 1), (N, N * N - N + 2), (N, N * N - 70), (N + 1, 0)] {
        show(|out| kernel_by_size(&a, out, black_box(rows), black_box(limit)));
    }
    show(|out| by_data(&a, out, black_box(N)));
    a[50 * N + 70] = -1.0;
    show(|out| by_data(&a, out, black_box(N)));
}
