//! Matrices and images in types of their own, in Rust.

mod harness;

use std::ops::{Index, IndexMut};

use harness::{Operand, Shape};

struct Matrix {
    rows: usize,
    cols: usize,
    data: Vec<f64>,
}

impl Index<(usize, usize)> for Matrix {
    type Output = f64;

    fn index(&self, (i, j): (usize, usize)) -> &f64 {
        &self.data[i * self.cols + j]
    }
}

impl IndexMut<(usize, usize)> for Matrix {
    fn index_mut(&mut self, (i, j): (usize, usize)) -> &mut f64 {
        &mut self.data[i * self.cols + j]
    }
}

impl Index<usize> for Matrix {
    type Output = [f64];

    fn index(&self, i: usize) -> &[f64] {
        &self.data[i * self.cols..(i + 1) * self.cols]
    }
}

impl IndexMut<usize> for Matrix {
    fn index_mut(&mut self, i: usize) -> &mut [f64] {
        &mut self.data[i * self.cols..(i + 1) * self.cols]
    }
}

impl Operand for Matrix {
    const AS_INPUT: &[&str] = &["short-input"];

    fn input(shape: Shape) -> Box<Self> {
        Box::new(Self { rows: shape.rows, cols: shape.cols, data: <[f64]>::input(shape).into() })
    }

    fn digest(&self) -> u64 {
        self.data[..].digest()
    }
}

struct Image {
    width: u32,
    height: u32,
    pixels: Vec<[u8; 3]>,
}

impl Image {
    fn get_pixel(&self, x: u32, y: u32) -> [u8; 3] {
        assert!(x < self.width && y < self.height, "pixel ({x}, {y}) is outside the image");
        self.pixels[y as usize * self.width as usize + x as usize]
    }

    fn put_pixel(&mut self, x: u32, y: u32, pixel: [u8; 3]) {
        assert!(x < self.width && y < self.height);
        self.pixels[(y * self.width + x) as usize] = pixel;
    }
}

impl Operand for Image {
    const AS_INPUT: &[&str] = &["short-input"];

    fn input(shape: Shape) -> Box<Self> {
        Box::new(Self { width: shape.cols as u32, height: shape.rows as u32, pixels: <[_]>::input(shape).into() })
    }

    fn digest(&self) -> u64 {
        self.pixels[..].digest()
    }
}

// form: A struct with a `Vec` behind `Index` and `IndexMut`: `m[(i, j)]`
fn index(a: &Matrix, out: &mut Matrix) {
    for j in 0..a.cols {
        for i in 0..a.rows {
            out[(i, j)] += 2.0 * a[(i, j)];
        }
    }
}

fn index_sum(a: &Matrix, out: &mut [f64]) {
    for j in 0..a.cols {
        let mut sum = 0.0;
        for i in 0..a.rows {
            sum += a[(i, j)];
        }
        out[j] = sum;
    }
}

fn index_triangle(a: &Matrix, out: &mut Matrix) {
    for j in 0..a.cols {
        for i in j..a.rows {
            out[(i, j)] += 2.0 * a[(i, j)];
        }
    }
}

// form: A struct whose `Index` returns a row: `m[i][j]`
fn row_index(a: &Matrix, out: &mut Matrix) {
    for j in 0..a.cols {
        for i in 0..a.rows {
            out[i][j] += 2.0 * a[i][j];
        }
    }
}

fn row_index_sum(a: &Matrix, out: &mut [f64]) {
    for j in 0..a.cols {
        let mut sum = 0.0;
        for i in 0..a.rows {
            sum += a[i][j];
        }
        out[j] = sum;
    }
}

// form: The matrix product on such a struct
fn product(a: &Matrix, b: &Matrix, c: &mut Matrix, n: usize) {
    for i in 0..n {
        for j in 0..n {
            for k in 0..n {
                c[(i, j)] += a[(i, k)] * b[(k, j)];
            }
        }
    }
}

// form: `get_pixel` and `put_pixel` with an `assert!`
fn pixels(a: &Image, out: &mut Image) {
    for x in 0..a.width {
        for y in 0..a.height {
            let [r, g, b] = a.get_pixel(x, y);
            out.put_pixel(x, y, [255 - r, 255 - g, 255 - b]);
        }
    }
}

fn pixels_sum(a: &Image, out: &mut [u32]) { // gains beyond the cache
    for x in 0..a.width {
        let mut sum = 0;
        for y in 0..a.height {
            sum += u32::from(a.get_pixel(x, y)[1]);
        }
        out[x as usize] = sum;
    }
}

fn pixels_triangle(a: &Image, out: &mut Image) {
    for x in 0..a.width {
        for y in x..a.height {
            out.put_pixel(x, y, a.get_pixel(x, y));
        }
    }
}

// form: Small arrays as elements: `[u8; 3]`
fn rgb(a: &[[u8; 3]], out: &mut [[u8; 3]], rows: usize, cols: usize) { // gains beyond the cache
    for j in 0..cols {
        for i in 0..rows {
            out[i * cols + j] = a[i * cols + j].map(|channel| channel / 2);
        }
    }
}

fn rgb_sum(a: &[[u8; 3]], out: &mut [[u8; 3]], rows: usize, cols: usize) { // gains beyond the cache
    for j in 0..cols {
        let mut brightest = [0; 3];
        for i in 0..rows {
            for c in 0..3 {
                brightest[c] = brightest[c].max(a[i * cols + j][c]);
            }
        }
        out[j] = brightest;
    }
}

fn rgb_triangle(a: &[[u8; 3]], out: &mut [[u8; 3]], rows: usize, cols: usize) { // gains beyond the cache
    for j in 0..cols {
        for i in j..rows {
            out[i * cols + j] = a[i * cols + j];
        }
    }
}

// form: An output made by `vec![..]` and dropped on unwinding
fn fresh(a: &[f64], rows: usize, cols: usize) -> Vec<f64> {
    let mut out = vec![0.0; rows * cols];
    for j in 0..cols {
        for i in 0..rows {
            out[i * cols + j] = 2.0 * a[i * cols + j];
        }
    }
    out
}

fn fresh_sum(a: &[f64], rows: usize, cols: usize) -> Vec<f64> {
    let mut out = vec![0.0; cols];
    for j in 0..cols {
        for i in 0..rows {
            out[j] += a[i * cols + j];
        }
    }
    out
}

fn fresh_triangle(a: &[f64], rows: usize, cols: usize) -> Vec<f64> {
    let mut out = vec![1.0; rows * cols];
    for j in 0..cols {
        for i in j..rows {
            out[i * cols + j] = 2.0 * a[i * cols + j];
        }
    }
    out
}

// form: An output made by `vec![vec![..]; n]`
fn fresh_rows(a: &[f64], rows: usize, cols: usize) -> Vec<Vec<f64>> {
    let mut out = vec![vec![0.0; cols]; rows];
    for j in 0..cols {
        for i in 0..rows {
            out[i][j] = 2.0 * a[i * cols + j];
        }
    }
    out
}

// form: Pure maths such as `sqrt`, `abs` and `exp`
fn maths(a: &[f32], out: &mut [f32], rows: usize, cols: usize) {
    for j in 0..cols {
        for i in 0..rows {
            out[i * cols + j] = a[i * cols + j].abs().sqrt() + a[i * cols + j].exp();
        }
    }
}

fn main() {
    run! {
        containers: index, index_sum, index_triangle, row_index, row_index_sum, pixels, pixels_sum, pixels_triangle;
        product: product;
        sized: rgb, rgb_sum, rgb_triangle, maths;
        returning: fresh, fresh_sum, fresh_triangle, fresh_rows;
    }
}
