//! Matrices and images from the libraries that people use.

mod harness;

use crates::image::{GrayImage, Luma, Rgb, RgbImage};
use crates::nalgebra::DMatrix;
use crates::ndarray::{Array2, ShapeBuilder};
use crates::rayon::prelude::*;
use harness::{digest, values, Operand, Shape};

impl Operand for Array2<f64> {
    const AS_INPUT: &[&str] = &["best-order"];

    fn input(shape: Shape) -> Box<Self> {
        let size = (shape.rows, shape.cols).set_f(shape.name == "best-order");
        Box::new(Self::from_shape_vec(size, values(shape.rows * shape.cols)).unwrap())
    }

    fn output(shape: Shape) -> Box<Self> {
        Self::input(Shape { cols: shape.output_cols(), ..shape })
    }

    fn digest(&self) -> u64 {
        digest(self.iter().map(|value| value.to_bits()))
    }
}

impl Operand for DMatrix<f64> {
    fn input(shape: Shape) -> Box<Self> {
        Box::new(Self::from_vec(shape.rows, shape.cols, values(shape.rows * shape.cols)))
    }

    fn digest(&self) -> u64 {
        self.as_slice().digest()
    }
}

impl Operand for RgbImage {
    fn input(shape: Shape) -> Box<Self> {
        Box::new(Self::from_raw(shape.cols as u32, shape.rows as u32, values(shape.rows * shape.cols * 3)).unwrap())
    }

    fn digest(&self) -> u64 {
        self.as_raw()[..].digest()
    }
}

impl Operand for GrayImage {
    fn input(shape: Shape) -> Box<Self> {
        Box::new(Self::from_raw(shape.cols as u32, shape.rows as u32, values(shape.rows * shape.cols)).unwrap())
    }

    fn digest(&self) -> u64 {
        self.as_raw()[..].digest()
    }
}

// form: `ndarray`: `a[[i, j]]`
fn ndarray(a: &Array2<f64>, out: &mut Array2<f64>) {
    for j in 0..a.ncols() {
        for i in 0..a.nrows() {
            out[[i, j]] += 2.0 * a[[i, j]];
        }
    }
}

fn ndarray_sum(a: &Array2<f64>, out: &mut [f64]) {
    for j in 0..a.ncols() {
        let mut sum = 0.0;
        for i in 0..a.nrows() {
            sum += a[[i, j]];
        }
        out[j] = sum;
    }
}

fn ndarray_triangle(a: &Array2<f64>, out: &mut Array2<f64>) {
    for j in 0..a.ncols() {
        for i in j..a.nrows() {
            out[[i, j]] += 2.0 * a[[i, j]];
        }
    }
}

// form: `nalgebra`: `DMatrix`, walked along its rows
fn nalgebra(a: &DMatrix<f64>, out: &mut DMatrix<f64>) {
    for i in 0..a.nrows() {
        for j in 0..a.ncols() {
            out[(i, j)] += 2.0 * a[(i, j)];
        }
    }
}

fn nalgebra_sum(a: &DMatrix<f64>, out: &mut [f64]) {
    for i in 0..a.nrows() {
        let mut sum = 0.0;
        for j in 0..a.ncols() {
            sum += a[(i, j)];
        }
        out[i] = sum;
    }
}

fn nalgebra_triangle(a: &DMatrix<f64>, out: &mut DMatrix<f64>) {
    for i in 0..a.nrows() {
        for j in i..a.ncols() {
            out[(i, j)] += 2.0 * a[(i, j)];
        }
    }
}

// form: `image`: `get_pixel` and `put_pixel`
fn image(a: &RgbImage, out: &mut RgbImage) {
    for x in 0..a.width() {
        for y in 0..a.height() {
            let Rgb([r, g, b]) = *a.get_pixel(x, y);
            out.put_pixel(x, y, Rgb([255 - r, 255 - g, 255 - b]));
        }
    }
}

fn image_sum(a: &GrayImage, out: &mut [u32]) {
    for x in 0..a.width() {
        let mut sum = 0;
        for y in 0..a.height() {
            sum += u32::from(a.get_pixel(x, y)[0]);
        }
        out[x as usize] = sum;
    }
}

fn image_triangle(a: &RgbImage, out: &mut GrayImage) {
    for x in 0..a.width() {
        for y in x..a.height() {
            out.put_pixel(x, y, Luma([a.get_pixel(x, y)[1]]));
        }
    }
}

// form: `rayon`: a nest in the closure of `par_chunks_mut`
fn rayon(a: &[f64], b: &[f64], out: &mut [f64], n: usize) {
    out.par_chunks_mut(n).enumerate().for_each(|(i, row)| {
        // Otherwise rayon's own loop joins the nest, and the remark is at its line.
        let i = std::hint::black_box(i);
        for j in 0..row.len() {
            row[j] = (0..n).map(|k| a[i * n + k] * b[k * n + j]).sum();
        }
    });
}

fn main() {
    run! {
        containers: ndarray, ndarray_sum, ndarray_triangle, nalgebra, nalgebra_sum, nalgebra_triangle;
        containers: image, image_sum, image_triangle;
        parallel_product: rayon;
    }
}
