//! Runs one function of a Rust program on one input, and prints its result, its panic and its memory.
//!
//! `program FUNCTION` lists the inputs of a function, and `program FUNCTION INPUT` runs one.

#![allow(dead_code)]

mod operand;
mod tables;

use std::cell::OnceCell;
use std::fmt::Debug;
use std::hint::black_box;
use std::panic::{self, AssertUnwindSafe};

pub use operand::{digest, values, Operand, Shape};
#[allow(unused_imports)]
pub use tables::*;

/// The program's `main`: each line names a driver from this module and the functions that fit it.
#[macro_export]
macro_rules! run {
    ($($driver:ident: $($function:ident),+;)+) => {{
        let name = std::env::args().nth(1).expect("the name of a function");
        $($(if name == stringify!($function) {
            harness::$driver($function);
        })+)+
    }};
}

/// A type of counter.
pub trait Size: TryFrom<usize, Error: Debug> {
    fn of(size: usize) -> Self {
        Self::try_from(black_box(size)).unwrap()
    }
}

impl<N: TryFrom<usize, Error: Debug>> Size for N {}

/// The input that the command line names. Without one, lists them all and ends the program.
fn choose(special: &[&[&str]]) -> Shape {
    let Some(input) = std::env::args().nth(2) else {
        let mut names = [&["large", "tiny", "one", "no-rows", "no-columns"], &special.concat()[..]].concat();
        names.sort_unstable();
        names.dedup();
        println!("{}", names.join(" "));
        std::process::exit(0);
    };
    Shape::named(input.leak())
}

/// Calls `kernel` on `out`. Under `panic = "abort"` only the panic hook can show what was written.
fn observe<B: Operand + ?Sized, R: Debug>(out: Box<B>, kernel: impl FnOnce(&mut B) -> R) {
    thread_local!(static MEMORY: OnceCell<Box<dyn Fn() -> u64>> = const { OnceCell::new() });
    let print_memory = || println!("memory {:016x}", MEMORY.with(|memory| memory.get().unwrap()()));

    let out = Box::into_raw(out);
    // SAFETY: the box is never freed, and is read only when the kernel has stopped.
    let _ = MEMORY.with(|memory| memory.set(Box::new(move || unsafe { &*out }.digest())));
    panic::set_hook(Box::new(move |info| {
        println!("stopped: {info}");
        if cfg!(panic = "abort") {
            print_memory();
            std::process::exit(0);
        }
    }));
    // SAFETY: nothing else uses the box while the kernel runs.
    if let Ok(result) = panic::catch_unwind(AssertUnwindSafe(|| kernel(unsafe { &mut *out }))) {
        println!("result {:016x}", digest(format!("{result:?}").bytes().map(u64::from)));
    }
    print_memory();
}

/// For functions whose operands know their own sizes.
pub fn containers<A: Operand + ?Sized, B: Operand + ?Sized, R: Debug>(kernel: fn(&A, &mut B) -> R) {
    let shape = choose(&[A::AS_INPUT, B::AS_OUTPUT]);
    observe(B::output(shape), |out| black_box(kernel)(&A::input(shape), out));
}

/// For functions that change one container.
pub fn in_place<B: Operand + ?Sized, R: Debug>(kernel: fn(&mut B) -> R) {
    observe(B::input(choose(&[B::AS_INPUT])), black_box(kernel));
}

/// For functions of an input, an output, the rows and the columns.
pub fn sized<A: Operand + ?Sized, B: Operand + ?Sized, N: Size, R: Debug>(kernel: fn(&A, &mut B, N, N) -> R) {
    let shape = choose(&[A::AS_INPUT, B::AS_OUTPUT]);
    observe(B::output(shape), |out| black_box(kernel)(&A::input(shape), out, N::of(shape.rows), N::of(shape.cols)));
}

/// For functions that change one slice.
pub fn sized_in_place<B: Operand + ?Sized, R: Debug>(kernel: fn(&mut B, usize, usize) -> R) {
    let shape = choose(&[B::AS_INPUT]);
    observe(B::input(shape), |out| black_box(kernel)(out, shape.rows, shape.cols));
}

/// For functions that return what they compute.
pub fn returning<A: Operand + ?Sized, R: Debug>(kernel: fn(&A, usize, usize) -> R) {
    let shape = choose(&[A::AS_INPUT]);
    observe(A::input(shape), |a| black_box(kernel)(a, shape.rows, shape.cols));
}

/// For functions on square matrices.
pub fn square(kernel: fn(&[f64], &mut [f64], usize)) {
    let shape = choose(&[&["short-input", "short-output"]]);
    let shape = Shape { rows: shape.cols, ..shape };
    observe(<[f64]>::output(shape), |out| black_box(kernel)(&<[f64]>::input(shape), out, shape.cols));
}

/// For functions of a matrix, one weight for each column, and an output. Every fifth weight is zero.
pub fn weighted(kernel: fn(&[f64], &[f64], &mut [f64])) {
    let shape = choose(&[&["short-output"]]);
    let mut weights: Vec<f64> = values(shape.cols);
    weights.iter_mut().skip(2).step_by(5).for_each(|weight| *weight = 0.0);
    observe(<[f64]>::output(shape), |out| black_box(kernel)(&<[f64]>::input(shape), &weights, out));
}

/// For functions whose last parameter is the distance between rows.
pub fn pitched(kernel: fn(&[f64], &mut [f64], usize, usize, usize)) {
    let shape = choose(&[&["short-output", "small-pitch", "zero-pitch", "huge-pitch"]]);
    let padded = Shape { cols: shape.cols + 3, ..shape };
    let pitch = match shape.name {
        "small-pitch" => shape.cols / 2,
        "zero-pitch" => 0,
        "huge-pitch" => usize::MAX / 2 + 1,
        _ => padded.cols,
    };
    observe(<[f64]>::output(padded), |out| {
        black_box(kernel)(&<[f64]>::input(padded), out, shape.rows, shape.cols, pitch);
    });
}

/// For functions whose last parameter is a step.
pub fn stepped(kernel: fn(&[f64], &mut [f64], usize, usize, usize)) {
    let shape = choose(&[&["short-input", "short-output"]]);
    observe(<[f64]>::output(shape), |out| black_box(kernel)(&<[f64]>::input(shape), out, shape.rows, shape.cols, 2));
}

/// For functions of a depth, a height and a width.
pub fn volume(kernel: fn(&[f64], &mut [f64], usize, usize, usize)) {
    let shape = choose(&[&["short-input", "short-output"]]);
    let (depth, height, width) = (shape.rows.min(45), shape.rows.min(43), shape.cols.min(41));
    let flat = Shape { rows: depth * height, cols: width, ..shape };
    observe(<[f64]>::output(flat), |out| black_box(kernel)(&<[f64]>::input(flat), out, depth, height, width));
}

/// For products of square matrices. The second factor is the one that may be short.
pub fn product<A: Operand + ?Sized, B: Operand + ?Sized>(kernel: fn(&A, &A, &mut B, usize)) {
    let mut special = [A::AS_INPUT, B::AS_OUTPUT].concat();
    // The work grows with the cube of the size.
    special.retain(|&name| name != "shuffled-50000");
    let shape = choose(&[&special]);
    let shape = Shape { rows: shape.cols, ..shape };
    let whole = Shape { name: "large", ..shape };
    observe(B::output(shape), |out| black_box(kernel)(&A::input(whole), &A::input(shape), out, shape.cols));
}

/// The operands of functions that take their bounds from lengths, so that a short slice need not stop them.
fn uneven(shape: Shape) -> Box<[f64]> {
    let whole = shape.rows * shape.cols;
    let length = match shape.name {
        "short-last-row" => whole - shape.cols / 2,
        "one-more" => whole + 1,
        "one-row" => shape.cols,
        "half-a-row" => shape.cols / 2,
        "two-rows" => 2 * shape.cols,
        _ => whole,
    };
    values(length).into()
}

const UNEVEN: &[&str] = &["short-last-row", "one-more", "one-row", "half-a-row", "two-rows"];

/// For functions whose iterators end where their slices do.
pub fn adapted(kernel: fn(&[f64], &mut [f64], usize, usize)) {
    let shape = choose(&[UNEVEN]);
    observe(uneven(shape), |out| black_box(kernel)(&uneven(shape), out, shape.rows, shape.cols));
}

/// For products of that kind.
pub fn adapted_product(kernel: fn(&[f64], &[f64], &mut [f64], usize)) {
    let shape = choose(&[UNEVEN]);
    let shape = Shape { rows: shape.cols, ..shape };
    observe(uneven(shape), |out| black_box(kernel)(&uneven(shape), &uneven(shape), out, shape.cols));
}

/// For functions that push onto a new `Vec`. Its first few elements reach no guard, so `tiny` has more columns.
pub fn growing(kernel: fn(&[f64], usize, usize) -> Vec<f64>) {
    let mut shape = choose(&[&["short-input"]]);
    if shape.name == "tiny" {
        (shape.rows, shape.cols) = (2, 13);
    }
    observe(<[f64]>::input(shape), |a| black_box(kernel)(a, shape.rows, shape.cols));
}

/// For products that several threads share. Which of them would panic first is open, so the operands are whole.
pub fn parallel_product(kernel: fn(&[f64], &[f64], &mut [f64], usize)) {
    let shape = choose(&[]);
    let shape = Shape { rows: shape.cols, ..shape };
    observe(uneven(shape), |out| black_box(kernel)(&uneven(shape), &uneven(shape), out, shape.cols));
}

/// For functions with a work array. With few columns they reach no guard, so `tiny` has few rows only.
pub fn wide(kernel: fn(&[f64], &mut [f64], usize, usize)) {
    let mut shape = choose(&[&["short-input", "short-output"]]);
    if shape.name == "tiny" {
        (shape.rows, shape.cols) = (2, 17);
    }
    observe(<[f64]>::output(shape), |out| black_box(kernel)(&<[f64]>::input(shape), out, shape.rows, shape.cols));
}
