//! Nests that the pass first has to bring out: of one flat loop, from between pushes, or from behind an accessor.

mod harness;

// form: One counter, with `/` and `%`
fn divided(a: &[f64], out: &mut [f64], rows: usize, cols: usize) {
    for at in 0..rows * cols {
        let (j, i) = (at / rows, at % rows);
        out[i * cols + j] += a[i * cols + j];
    }
}

// form: A product over `.iter_mut().enumerate()`, with `/` and `%`
fn product_divided(a: &[f64], b: &[f64], out: &mut [f64], n: usize) {
    for (at, cell) in out.iter_mut().enumerate() {
        *cell = (0..n).map(|k| a[at / n * n + k] * b[k * n + at % n]).sum();
    }
}

// form: A product over `.iter_mut()`, with a column that wraps round
fn product_wrapping(a: &[f64], b: &[f64], out: &mut [f64], n: usize) {
    let (mut x, mut y) = (0, 0);
    for cell in out {
        *cell = (0..n).map(|k| a[y * n + k] * b[k * n + x]).sum();
        x += 1;
        if x == n {
            (x, y) = (0, y + 1);
        }
    }
}

// form: `push` behind the inner loop, onto a `Vec` with room
fn reserved_sum(a: &[f64], rows: usize, cols: usize) -> Vec<f64> {
    let mut sums = Vec::with_capacity(cols);
    for j in 0..cols {
        sums.push((0..rows).map(|i| a[i * cols + j]).sum());
    }
    sums
}

// form: `push` behind the inner loop, onto a `Vec` that must grow
fn growing_sum(a: &[f64], rows: usize, cols: usize) -> Vec<f64> {
    let mut sums = Vec::new();
    for j in 0..cols {
        sums.push((0..rows).map(|i| a[i * cols + j]).sum());
    }
    sums
}

// form: `push` behind the inner loop, onto a `&mut Vec`
fn borrowed_sum(a: &[f64], out: &mut Vec<f64>, rows: usize, cols: usize) {
    for j in 0..cols {
        out.push((0..rows).map(|i| a[i * cols + j]).sum());
    }
}

// form: `.map(..).collect()` as the outer loop
fn collected_sum(a: &[f64], rows: usize, cols: usize) -> Vec<f64> {
    (0..cols).map(|j| (0..rows).map(|i| a[i * cols + j]).sum()).collect()
}

// form: The matrix product, pushed onto a `Vec` with room
fn product_pushed(a: &[f64], b: &[f64], out: &mut Vec<f64>, n: usize) {
    out.reserve(n * n);
    for i in 0..n {
        for j in 0..n {
            out.push((0..n).map(|k| a[i * n + k] * b[k * n + j]).sum());
        }
    }
}

// form: A maximum over the whole nest, with `f64::max`
fn peak_sum(a: &[f64], rows: usize, cols: usize) -> f64 {
    let mut peak = f64::MIN;
    for j in 0..cols {
        for i in 0..rows {
            peak = peak.max(a[i * cols + j]);
        }
    }
    peak
}

// form: A `Vec` that each column fills anew
fn reused(a: &[f64], out: &mut [f64], rows: usize, cols: usize) {
    let mut column = vec![0.0; rows];
    for j in 0..cols {
        for i in 0..rows {
            column[i] = a[i * cols + j] + out[i * cols + j];
        }
        for i in 0..rows {
            out[i * cols + j] = column[rows - 1 - i];
        }
    }
}

// form: A `vec![0.0; n]` in the body, whose zeros are read
fn zeroed(a: &[f64], out: &mut [f64], rows: usize, cols: usize) {
    for j in 0..cols {
        let mut column = vec![0.0; rows];
        for i in 1..rows {
            column[i] = a[i * cols + j] + 0.5 * column[i - 1];
        }
        for i in 0..rows {
            out[i * cols + j] = column[rows - 1 - i];
        }
    }
}

// form: Part of a slice that each column fills anew, and that the caller sees
fn borrowed(a: &[f64], out: &mut [f64], rows: usize, cols: usize) {
    let (sums, column) = std::hint::black_box(out.split_at_mut(cols.min(out.len())));
    for j in 0..cols {
        for i in 0..rows {
            column[i] = a[i * cols + j];
        }
        sums[j] = (0..rows).rev().fold(0.0, |sum, i| 0.5 * sum + column[i]);
    }
}

fn main() {
    run! {
        sized: divided, borrowed_sum;
        adapted_product: product_divided, product_wrapping;
        product: product_pushed;
        growing: growing_sum;
        wide: reused, zeroed, borrowed;
        returning: reserved_sum, collected_sum, peak_sum;
    }
}
