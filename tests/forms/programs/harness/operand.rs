//! The matrices that functions get, whole or with a flaw.

use std::sync::atomic::{AtomicU64, Ordering};

/// A named input and its size.
#[derive(Clone, Copy)]
pub struct Shape {
    pub name: &'static str,
    pub rows: usize,
    pub cols: usize,
}

impl Shape {
    pub fn named(name: &'static str) -> Self {
        let (rows, cols) = match name {
            "tiny" => (5, 4),
            "one" => (1, 1),
            "no-rows" => (0, 97),
            "no-columns" => (131, 0),
            "shuffled-100" => (100, 97),
            "shuffled-50000" => (50_000, 72),
            _ => (131, 97),
        };
        Self { name, rows, cols }
    }

    /// The columns of an output: too few for `short-output`, so that a nest stops half way.
    pub fn output_cols(self) -> usize {
        if self.name == "short-output" {
            self.cols / 2
        } else {
            self.cols
        }
    }
}

fn random() -> u64 {
    static STATE: AtomicU64 = AtomicU64::new(1);
    let state = STATE.load(Ordering::Relaxed).wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
    STATE.store(state, Ordering::Relaxed);
    state >> 11
}

pub fn digest(words: impl Iterator<Item = u64>) -> u64 {
    words.fold(0xcbf29ce484222325, |hash, word| (hash ^ word).wrapping_mul(0x9e3779b97f4a7c15).rotate_left(29))
}

pub trait Element: Copy + 'static {
    fn random() -> Self;
    fn bits(self) -> u64;
}

macro_rules! elements {
    ($($type:ty: $random:expr, $bits:expr;)+) => {$(
        impl Element for $type {
            fn random() -> Self {
                $random
            }

            fn bits(self) -> u64 {
                $bits(self)
            }
        }
    )+};
}

elements! {
    f64: random() as f64 / (1u64 << 53) as f64 - 0.5, f64::to_bits;
    f32: f64::random() as f32, |value: f32| value.to_bits().into();
    u8: (random() >> 40) as u8, u64::from;
    u32: (random() >> 16) as u32, u64::from;
    usize: random() as usize, |value| value as u64;
    [u8; 3]: [u8::random(), u8::random(), u8::random()], |[r, g, b]: [u8; 3]| u32::from_le_bytes([r, g, b, 0]).into();
}

pub fn values<T: Element>(count: usize) -> Vec<T> {
    (0..count).map(|_| T::random()).collect()
}

/// A way to store a matrix.
pub trait Operand: 'static {
    /// The names of the inputs that mean something special when this is read.
    const AS_INPUT: &[&str] = &[];
    /// The same, when it is written.
    const AS_OUTPUT: &[&str] = &["short-output"];

    fn input(shape: Shape) -> Box<Self>;
    fn digest(&self) -> u64;

    fn output(shape: Shape) -> Box<Self> {
        Self::input(Shape { name: "large", cols: shape.output_cols(), ..shape })
    }
}

impl<T: Element> Operand for [T] {
    const AS_INPUT: &[&str] = &["short-input"];

    fn input(shape: Shape) -> Box<Self> {
        let missing = if shape.name == "short-input" { shape.cols / 2 } else { 0 };
        values(shape.rows * shape.cols - missing).into()
    }

    /// An output may be a matrix or one value for each column. When short, it is too short for both.
    fn output(shape: Shape) -> Box<Self> {
        let rows = if shape.name == "short-output" { 1 } else { shape.rows.max(1) };
        values(rows * shape.output_cols()).into()
    }

    fn digest(&self) -> u64 {
        digest(self.iter().map(|value| value.bits()))
    }
}

/// A `Vec` to push onto.
impl Operand for Vec<f64> {
    const AS_OUTPUT: &[&str] = &[];

    fn input(_: Shape) -> Box<Self> {
        let mut vector = Vec::with_capacity(8);
        vector.extend(values::<f64>(3));
        Box::new(vector)
    }

    fn digest(&self) -> u64 {
        self[..].digest() ^ self.capacity() as u64
    }
}

impl Operand for Vec<Vec<f64>> {
    const AS_INPUT: &[&str] = &["shuffled-100", "shuffled-50000", "longer-rows", "ragged-input"];
    const AS_OUTPUT: &[&str] = &["shuffled-100", "shuffled-50000", "longer-rows", "ragged-output"];

    fn input(shape: Shape) -> Box<Self> {
        Box::new(table(shape, "ragged-input"))
    }

    fn output(shape: Shape) -> Box<Self> {
        Box::new(table(shape, "ragged-output"))
    }

    fn digest(&self) -> u64 {
        digest(self.iter().map(|row| row[..].digest()))
    }
}

/// Rows in their own allocations. If the input is named `ragged`, one of them is short.
fn table(shape: Shape, ragged: &str) -> Vec<Vec<f64>> {
    let length = |i: usize| match shape.name {
        "longer-rows" => shape.cols + i % 7,
        name if name == ragged && i == shape.rows * 3 / 4 => shape.cols / 2,
        _ => shape.cols,
    };
    let mut rows: Vec<Vec<f64>> = (0..shape.rows).map(|i| values(length(i))).collect();
    if shape.name.starts_with("shuffled") {
        (1..rows.len()).for_each(|i| rows.swap(i, random() as usize % (i + 1)));
    }
    rows
}

/// Other spellings of a table of rows.
macro_rules! tables {
    ($($row:ty: $convert:expr;)+) => {$(
        impl Operand for [$row] {
            const AS_INPUT: &[&str] = Vec::<Vec<f64>>::AS_INPUT;
            const AS_OUTPUT: &[&str] = Vec::<Vec<f64>>::AS_OUTPUT;

            fn input(shape: Shape) -> Box<Self> {
                table(shape, "ragged-input").into_iter().map($convert).collect()
            }

            fn output(shape: Shape) -> Box<Self> {
                table(shape, "ragged-output").into_iter().map($convert).collect()
            }

            fn digest(&self) -> u64 {
                digest(self.iter().map(|row| row[..].digest()))
            }
        }
    )+};
}

tables! {
    Vec<f64>: |row| row;
    &'static [f64]: |row| &*row.leak();
    &'static mut [f64]: Vec::leak;
}
