// Comes before the Rust kernels.

#![allow(warnings, arithmetic_overflow, unconditional_panic)]

use std::sync::atomic::{Ordering::*, *};

extern "C" {
    fn observe(value: u64);
    fn descends() -> i32;
    fn put(to: *mut u8, value: u64, bytes: i32);
    fn together(value: u32) -> u32;
    fn halved(value: f64) -> f64;
    fn note(text: *const u8, length: usize);
}

macro_rules! add_or_return {
    ($left:expr, $right:expr) => {
        match $left.checked_add($right) {
            Some(sum) => sum,
            None => return 3,
        }
    };
}

/// Runs a kernel, and tells the driver the message and the place of its panic.
#[inline(never)]
fn catch(kernel: &dyn Fn() -> i32) -> i32 {
    // After an abort, the thread still counts as panicking and may not set a hook.
    if !std::thread::panicking() {
        std::panic::set_hook(Box::new(|panic| {
            let text = panic.to_string();
            unsafe { note(text.as_ptr(), text.len()) }
        }));
    }
    std::panic::catch_unwind(std::panic::AssertUnwindSafe(kernel)).unwrap_or(2)
}

struct Cleanup;

impl Drop for Cleanup {
    fn drop(&mut self) {
        unsafe { observe(0) }
    }
}

/// A vector whose elements the driver observes when it ends, also by a panic.
struct Kept<T>(Vec<T>);

impl<T> Drop for Kept<T> {
    #[inline(never)]
    fn drop(&mut self) {
        let bytes = unsafe { std::slice::from_raw_parts(self.0.as_ptr().cast::<u8>(), size_of_val(&self.0[..])) };
        bytes.iter().for_each(|&byte| unsafe { observe(byte.into()) });
    }
}

#[repr(C)]
pub struct Row<T> {
    data: *mut T,
    length: usize,
}

impl<T> Row<T> {
    #[inline(always)]
    #[track_caller]
    unsafe fn at(&self, index: usize) -> *mut T {
        self.data.add(check(index, self.length))
    }
}

/// Vectors whose elements stay where the driver put them, next to its guard pages. They are never resized or freed.
struct Vectors<T>(Vec<Vec<T>>);

#[inline(never)]
unsafe fn vectors<T>(rows: *const Row<T>, count: usize) -> Vectors<T> {
    let rows = std::slice::from_raw_parts(rows, count);
    Vectors(rows.iter().map(|row| Vec::from_raw_parts(row.data, row.length, row.length)).collect())
}

/// Where the rows would be, the other variant has numbers that look like a vector's pointer and length.
enum Source<T> {
    Rows(Vec<Vec<T>>),
    Plain([usize; 3]),
}

impl<T> Source<T> {
    #[inline(always)]
    unsafe fn new(has_rows: bool, (rows, count): (*const Row<T>, usize)) -> Self {
        if has_rows { Source::Rows(table(rows, count)) } else { Source::Plain(std::hint::black_box([4096; 3])) }
    }
}

#[inline(never)]
unsafe fn table<T>(rows: *const Row<T>, count: usize) -> Vec<Vec<T>> {
    std::mem::take(&mut vectors(rows, count).0)
}

impl<T> Drop for Source<T> {
    #[inline(never)]
    fn drop(&mut self) {
        if let Source::Rows(rows) = self {
            unsafe { rows.set_len(0) }
        }
    }
}

impl<T> Drop for Vectors<T> {
    fn drop(&mut self) {
        unsafe { self.0.set_len(0) }
    }
}

#[inline(always)]
#[track_caller]
fn check(index: usize, length: usize) -> usize {
    assert!(index < length, "{index} is not below {length}");
    index
}

#[inline(never)]
unsafe fn get<T>(from: *const T) -> T {
    from.read()
}

#[inline(never)]
unsafe fn set<T>(to: *mut T, value: T) {
    to.write(value)
}

#[inline(never)]
fn reciprocal(value: u32) -> u32 {
    unsafe { u32::MAX.checked_div(value).unwrap_unchecked() }
}

#[inline(never)]
fn stop_if(condition: bool) {
    assert!(!condition);
}

#[inline(never)]
fn helper<T>(walk: impl FnOnce() -> T) -> T {
    walk()
}

// Each table has two callees that only compute, one that calls the driver, and one that leaves the work to it.
#[no_mangle]
static mut callbacks_u32: [fn(u32) -> u32; 4] = [
    |x| x.wrapping_mul(3).wrapping_add(1),
    |x| if x > 99 { x >> 3 } else { x ^ 5 },
    |x| (unsafe { observe(x.into()) }, x).1,
    |x| unsafe { together(x) },
];
#[no_mangle]
static mut callbacks_f64: [fn(f64) -> f64; 4] = [
    |x| x / (1.0 + x.abs()),
    |x| if x > 0.0 { x } else { 0.25 * x },
    |x| (unsafe { observe((x > 0.0).into()) }, x).1,
    |x| unsafe { halved(x) },
];

fn restricted<T: Copy>(to: &mut T, from: &T) {
    *to = *from;
}

fn lesser<T: PartialOrd>(a: T, b: T) -> T {
    if a < b { a } else { b }
}

fn greater<T: PartialOrd>(a: T, b: T) -> T {
    if a > b { a } else { b }
}
