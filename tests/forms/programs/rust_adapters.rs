//! Columns and tiles that are spelled with iterator adapters. Where the last row is short, most of them end early.

mod harness;

// form: A column as `.skip(j).step_by(cols)`
fn skip_step(a: &[f64], out: &mut [f64], _: usize, cols: usize) {
    for j in 0..cols {
        for value in out.iter_mut().skip(j).step_by(cols) {
            *value += a[j];
        }
    }
}

fn skip_step_sum(a: &[f64], out: &mut [f64], _: usize, cols: usize) {
    for j in 0..cols {
        out[j] = a.iter().skip(j).step_by(cols).sum();
    }
}

// form: The same in a `for` loop
fn skip_step_for_sum(a: &[f64], out: &mut [f64], _: usize, cols: usize) {
    for j in 0..cols {
        let mut sum = 0.0;
        for value in a.iter().skip(j).step_by(cols) {
            sum += value * value;
        }
        out[j] = sum;
    }
}

// form: A column as `a[j..].iter().step_by(cols)`
fn tail_step(a: &[f64], out: &mut [f64], _: usize, cols: usize) {
    for j in 0..cols {
        out[j..].iter_mut().step_by(cols).for_each(|value| *value *= a[j]);
    }
}

fn tail_step_sum(a: &[f64], out: &mut [f64], _: usize, cols: usize) {
    for j in 0..cols {
        out[j] = a[j..].iter().step_by(cols).fold(0.0, |sum, value| sum + value);
    }
}

// form: A column as `(j..len).step_by(cols)`
fn range_step(a: &[f64], out: &mut [f64], _: usize, cols: usize) {
    for j in 0..cols {
        for at in (j..a.len()).step_by(cols) {
            out[at] += a[at];
        }
    }
}

fn range_step_sum(a: &[f64], out: &mut [f64], _: usize, cols: usize) {
    for j in 0..cols {
        out[j] = (j..a.len()).step_by(cols).map(|at| a[at]).sum();
    }
}

// form: A column with `.step_by(cols).take(rows)`
fn step_take_sum(a: &[f64], out: &mut [f64], rows: usize, cols: usize) { // gains beyond the cache
    for j in 0..cols {
        out[j] = a[j..].iter().step_by(cols).take(rows).sum();
    }
}

// form: A row zipped with a column
fn zipped_sum(a: &[f64], out: &mut [f64], rows: usize, cols: usize) {
    for j in 0..cols {
        out[j] = a[..rows].iter().zip(a.iter().skip(j).step_by(cols)).map(|(x, y)| x * y).sum();
    }
}

// form: Rows from `.chunks(cols)`
fn chunks(a: &[f64], out: &mut [f64], _: usize, cols: usize) {
    for j in 0..cols {
        for (to, from) in out.chunks_mut(cols).zip(a.chunks(cols)) {
            to[j] += from[j];
        }
    }
}

fn chunks_sum(a: &[f64], out: &mut [f64], _: usize, cols: usize) {
    for j in 0..cols {
        out[j] = a.chunks(cols).map(|row| row[j]).sum();
    }
}

// form: Rows from `.chunks_exact(cols)`
fn exact(a: &[f64], out: &mut [f64], _: usize, cols: usize) {
    for j in 0..cols {
        for row in out.chunks_exact_mut(cols) {
            row[j] -= a[j];
        }
    }
}

fn exact_sum(a: &[f64], out: &mut [f64], _: usize, cols: usize) {
    for (j, sum) in out[..cols].iter_mut().enumerate() {
        *sum = a.chunks_exact(cols).map(|row| row[j]).sum();
    }
}

// form: Rows from `.chunks(cols).enumerate()`
fn numbered(a: &[f64], out: &mut [f64], _: usize, cols: usize) {
    for j in 0..cols {
        for (i, row) in a.chunks(cols).enumerate() {
            out[i * cols + j] += row[j];
        }
    }
}

// form: Rows from `.windows(cols).step_by(cols)`
fn windows_sum(a: &[f64], out: &mut [f64], _: usize, cols: usize) {
    for j in 0..cols {
        out[j] = a.windows(cols).step_by(cols).map(|row| row[j]).sum();
    }
}

// form: A product whose rows come from `.chunks(n)`
fn product_chunks(a: &[f64], b: &[f64], out: &mut [f64], n: usize) {
    for (to, left) in out.chunks_mut(n).zip(a.chunks(n)) {
        for (j, cell) in to.iter_mut().enumerate() {
            *cell = left.iter().zip(b.chunks(n)).map(|(x, row)| x * row[j]).sum();
        }
    }
}

// form: A product whose columns come from `.skip(j).step_by(n)`
fn product_steps(a: &[f64], b: &[f64], out: &mut [f64], n: usize) {
    for (to, left) in out.chunks_exact_mut(n).zip(a.chunks_exact(n)) {
        for (j, cell) in to.iter_mut().enumerate() {
            *cell = left.iter().zip(b.iter().skip(j).step_by(n)).map(|(x, y)| x * y).sum();
        }
    }
}

// form: Loops that are tiled in the source
fn tiled(a: &[f64], out: &mut [f64], rows: usize, cols: usize) { // gains beyond the cache
    for first in (0..cols).step_by(64) {
        for j in first..cols.min(first + 64) {
            for i in 0..rows {
                out[i * cols + j] += a[i * cols + j];
            }
        }
    }
}

fn main() {
    run! {
        adapted: skip_step, skip_step_sum, skip_step_for_sum, tail_step, tail_step_sum, range_step, range_step_sum;
        adapted: step_take_sum, zipped_sum, chunks, chunks_sum, exact, exact_sum, numbered, windows_sum;
        adapted_product: product_chunks, product_steps;
        sized: tiled;
    }
}
