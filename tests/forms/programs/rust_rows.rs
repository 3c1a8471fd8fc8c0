//! Rows behind pointers in Rust.

mod harness;

// form: `Vec<Vec<T>>`
fn nested(a: &Vec<Vec<f64>>, out: &mut Vec<Vec<f64>>, rows: usize, cols: usize) {
    for j in 0..cols {
        for i in 0..rows {
            out[i][j] += 2.0 * a[i][j];
        }
    }
}

fn nested_sum(a: &Vec<Vec<f64>>, out: &mut [f64], rows: usize, cols: usize) {
    for j in 0..cols {
        let mut sum = 0.0;
        for i in 0..rows {
            sum += a[i][j];
        }
        out[j] = sum;
    }
}

fn nested_triangle(a: &Vec<Vec<f64>>, out: &mut Vec<Vec<f64>>, rows: usize, cols: usize) {
    for j in 0..cols {
        for i in j..rows {
            out[i][j] += 2.0 * a[i][j];
        }
    }
}

// form: `&[&[T]]` and `&mut [&mut [T]]`
fn slices(a: &[&[f64]], out: &mut [&mut [f64]], rows: usize, cols: usize) {
    for j in 0..cols {
        for i in 0..rows {
            out[i][j] += 2.0 * a[i][j];
        }
    }
}

fn slices_sum(a: &[&[f64]], out: &mut [f64], rows: usize, cols: usize) {
    for j in 0..cols {
        let mut sum = 0.0;
        for i in 0..rows {
            sum += a[i][j];
        }
        out[j] = sum;
    }
}

fn slices_triangle(a: &[&[f64]], out: &mut [&mut [f64]], rows: usize, cols: usize) {
    for j in 0..cols {
        for i in j..rows {
            out[i][j] += 2.0 * a[i][j];
        }
    }
}

// form: `&[Vec<T>]` with bounds from `.len()`
fn lengths(table: &mut [Vec<f64>]) {
    for j in 0..table[0].len() {
        for i in 0..table.len() {
            table[i][j] = 0.5 * table[i][j] + 1.0;
        }
    }
}

fn lengths_sum(table: &[Vec<f64>], out: &mut [f64]) {
    for j in 0..table[0].len() {
        let mut sum = 0.0;
        for i in 0..table.len() {
            sum += table[i][j];
        }
        out[j] = sum / table.len() as f64;
    }
}

fn lengths_triangle(table: &mut [Vec<f64>]) {
    for j in 0..table[0].len() {
        for i in j..table.len() {
            table[i][j] = 0.5 * table[i][j] + 1.0;
        }
    }
}

// form: `for row in table` as the inner loop
fn each_row(table: &mut [Vec<f64>]) {
    for j in 0..table[0].len() {
        for row in table.iter_mut() {
            row[j] = 0.5 * row[j] + 1.0;
        }
    }
}

fn each_row_sum(table: &[Vec<f64>], out: &mut [f64]) {
    for j in 0..table[0].len() {
        out[j] = table.iter().map(|row| row[j]).sum();
    }
}

// form: `Vec<Vec<T>>` where each row depends on the one above
fn row_above(table: &mut Vec<Vec<f64>>) {
    for j in 0..table[0].len() {
        for i in 1..table.len() {
            table[i][j] += table[i - 1][j];
        }
    }
}

// form: The matrix product on `Vec<Vec<T>>`
fn product(a: &[Vec<f64>], b: &[Vec<f64>], c: &mut [Vec<f64>], n: usize) {
    for i in 0..n {
        for j in 0..n {
            for k in 0..n {
                c[i][j] += a[i][k] * b[k][j];
            }
        }
    }
}

fn product_sum(a: &[Vec<f64>], b: &[Vec<f64>], c: &mut [Vec<f64>], n: usize) {
    for i in 0..n {
        for j in 0..n {
            let mut sum = 0.0;
            for k in 0..n {
                sum += a[i][k] * b[k][j];
            }
            c[i][j] = sum;
        }
    }
}

// form: `Vec<Vec<T>>` under a condition, with the row taken ahead of it: `let row = &mut out[i][..cols]`
fn row_ahead(a: &Vec<Vec<f64>>, out: &mut Vec<Vec<f64>>, rows: usize, cols: usize) { // gains beyond the cache
    for j in 0..cols {
        for i in 0..rows {
            let row = &mut out[i][..cols];
            if a[i][j] > 0.25 {
                row[j] = a[i][j];
            }
        }
    }
}

// refused UnsupportedAddress: A `Vec<Vec<T>>` that is indexed only under a condition
fn row_under_condition(a: &Vec<Vec<f64>>, out: &mut Vec<Vec<f64>>, rows: usize, cols: usize) {
    for j in 0..cols {
        for i in 0..rows {
            if a[i][j] > 0.25 {
                out[i][j] = a[i][j];
            }
        }
    }
}

fn main() {
    run! {
        sized: row_ahead, row_under_condition, nested, nested_sum, nested_triangle, slices, slices_sum, slices_triangle;
        in_place: lengths, lengths_triangle, each_row, row_above;
        containers: lengths_sum, each_row_sum;
        product: product, product_sum;
    }
}
