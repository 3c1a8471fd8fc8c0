//! Statements between loops, carried scalars and slanted bounds in Rust, all with bounds checks.

mod harness;

// form: Statements before and after the inner loop
fn before_and_after(a: &[f64], out: &mut [f64], rows: usize, cols: usize) {
    for j in 0..cols {
        out[j] = 0.0;
        for i in 0..rows {
            out[j] += a[i * cols + j];
        }
        out[j] /= rows as f64;
    }
}

// form: Two inner loops with a statement between them
fn two_passes_sum(a: &[f64], out: &mut [f64], rows: usize, cols: usize) {
    for j in 0..cols {
        let mut sum = 0.0;
        for i in 0..rows {
            sum += a[i * cols + j];
        }
        let mean = sum / rows as f64;
        for i in 0..rows {
            out[i * cols + j] = a[i * cols + j] - mean;
        }
    }
}

fn two_passes_triangle(a: &[f64], out: &mut [f64], rows: usize, cols: usize) { // gains beyond the cache
    for j in 0..cols {
        let mut sum = 0.0;
        for i in j..rows {
            sum += a[i * cols + j];
        }
        for i in j..rows {
            out[i * cols + j] = a[i * cols + j] / sum;
        }
    }
}

// form: Several accumulators at once
fn moments_sum(a: &[f64], out: &mut [f64], rows: usize, cols: usize) {
    for j in 0..cols {
        let (mut sum, mut squares) = (0.0, 0.0);
        for i in 0..rows {
            let value = a[i * cols + j];
            sum += value;
            squares += value * value;
        }
        out[j] = squares - sum * sum / rows as f64;
    }
}

// form: A filter with two state variables
fn filter_sum(a: &[f32], out: &mut [f32], rows: usize, cols: usize) {
    for j in 0..cols {
        let (mut y1, mut y2) = (0.0, 0.0);
        for i in 0..rows {
            let y = a[i * cols + j] + 0.5 * y1 - 0.25 * y2;
            out[i * cols + j] = y;
            (y1, y2) = (y, y1);
        }
    }
}

// form: A maximum with its position
fn argmax_sum(a: &[f64], out: &mut [usize], rows: usize, cols: usize) {
    for j in 0..cols {
        let (mut best, mut at) = (f64::NEG_INFINITY, 0);
        for i in 0..rows {
            if a[i * cols + j] > best {
                best = a[i * cols + j];
                at = i;
            }
        }
        out[j] = at;
    }
}

// form: `a[i - 1][j]`, which LLVM forwards from the last iteration
fn prefix(a: &mut [f64], rows: usize, cols: usize) {
    for j in 0..cols {
        for i in 1..rows {
            a[i * cols + j] += a[(i - 1) * cols + j];
        }
    }
}

// form: An integer total or count over the whole nest
fn total_sum(a: &[u32], rows: usize, cols: usize) -> (u64, usize) {
    let (mut total, mut even) = (0, 0);
    for j in 0..cols {
        for i in 0..rows {
            total += u64::from(a[i * cols + j]);
            if a[i * cols + j] % 2 == 0 {
                even += 1;
            }
        }
    }
    (total, even)
}

// form: A branch in the body
fn branch(a: &mut [f64], rows: usize, cols: usize) { // gains beyond the cache
    for j in 0..cols {
        for i in 0..rows {
            if a[i * cols + j] < 0.0 {
                a[i * cols + j] = 0.0;
            }
        }
    }
}

// form: An inner loop under a condition: `if w[j] == 0.0 { continue }`
fn skip(a: &[f64], weights: &[f64], out: &mut [f64]) { // gains beyond the cache
    let (rows, cols) = (a.len() / weights.len(), weights.len());
    for j in 0..cols {
        if weights[j] == 0.0 {
            continue;
        }
        for i in 0..rows {
            out[i * cols + j] = a[i * cols + j] / weights[j];
        }
    }
}

fn skip_sum(a: &[f64], weights: &[f64], out: &mut [f64]) { // gains beyond the cache
    let (rows, cols) = (a.len() / weights.len(), weights.len());
    for j in 0..cols {
        if weights[j] == 0.0 {
            continue;
        }
        let mut sum = 0.0;
        for i in 0..rows {
            sum += a[i * cols + j];
        }
        out[j] = sum / weights[j];
    }
}

// form: An inner loop that ends at the outer counter: `0..j`
fn below_sum(a: &[f64], out: &mut [f64], n: usize) {
    for j in 0..n {
        let mut sum = 0.0;
        for i in 0..j {
            sum += a[(i + 1) * n + j];
        }
        out[j] = sum;
    }
}

// form: An inner loop that ends at the outer counter: `0..=j`
fn up_to(a: &[f64], out: &mut [f64], n: usize) {
    for j in 0..n {
        for i in 0..=j {
            out[i * n + j] += 2.0 * a[i * n + j];
        }
    }
}

fn up_to_sum(a: &[f64], out: &mut [f64], n: usize) {
    for j in 0..n {
        out[j] = (0..=j).map(|i| a[i * n + j]).sum();
    }
}

// form: A band, with `saturating_sub` and `min`
fn band(a: &[f64], out: &mut [f64], n: usize) {
    for j in 0..n {
        for i in j.saturating_sub(40)..n.min(j + 41) {
            out[i * n + j] += 2.0 * a[i * n + j];
        }
    }
}

fn band_sum(a: &[f64], out: &mut [f64], n: usize) {
    for j in 0..n {
        let mut sum = 0.0;
        for i in j.saturating_sub(40)..n.min(j + 41) {
            sum += a[i * n + j];
        }
        out[j] = sum;
    }
}

// form: The matrix product
fn product(a: &[f64], b: &[f64], c: &mut [f64], n: usize) {
    for i in 0..n {
        for j in 0..n {
            for k in 0..n {
                c[i * n + j] += a[i * n + k] * b[k * n + j];
            }
        }
    }
}

fn product_sum(a: &[f64], b: &[f64], c: &mut [f64], n: usize) {
    for i in 0..n {
        for j in 0..n {
            let mut sum = 0.0;
            for k in 0..n {
                sum += a[i * n + k] * b[k * n + j];
            }
            c[i * n + j] = sum;
        }
    }
}

fn product_triangle(a: &[f64], b: &[f64], c: &mut [f64], n: usize) {
    for i in 0..n {
        for j in 0..n {
            c[i * n + j] = (j..n).map(|k| a[i * n + k] * b[k * n + j]).sum();
        }
    }
}

// refused UnsupportedPHI: One floating-point total over the whole nest
fn ordered_sum(a: &[f64], rows: usize, cols: usize) -> f64 {
    let mut total = 0.0;
    for j in 0..cols {
        for i in 0..rows {
            total += a[i * cols + j];
        }
    }
    total
}

// refused UnsupportedExit: A search that returns early
fn search(a: &[f64], rows: usize, cols: usize) -> Option<(usize, usize)> {
    for j in 0..cols {
        for i in 0..rows {
            if a[i * cols + j] > 0.5 {
                return Some((i, j));
            }
        }
    }
    None
}

// form: `push` in the inner loop, onto a `Vec` that must grow
fn push(a: &[f64], rows: usize, cols: usize) -> Vec<f64> { // gains beyond the cache
    let mut out = Vec::new();
    for j in 0..cols {
        for i in 0..rows {
            out.push(a[i * cols + j]);
        }
    }
    out
}

fn main() {
    run! {
        sized: before_and_after, two_passes_sum, two_passes_triangle, moments_sum, filter_sum, argmax_sum;
        sized_in_place: prefix, branch;
        weighted: skip, skip_sum;
        square: below_sum, up_to, up_to_sum, band, band_sum;
        product: product, product_sum, product_triangle;
        returning: total_sum, ordered_sum, search, push;
    }
}
