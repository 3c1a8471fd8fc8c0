// A lookup or a callee panics on a column's sum, or the matrix is too short; expect: same-output
// by default: histogram distributed, by_pointer distributed
// when forced: histogram reordered, histogram original, until_large reordered
// when forced: by_pointer reordered, by_pointer original
use std::hint::black_box;
use std::panic::{catch_unwind, AssertUnwindSafe};
use std::ptr::NonNull;

const ROWS: usize = 24;
/// Rows are further apart than a page, so only a length can vouch for the columns behind an exit.
const COLS: usize = 1100;

extern "C" {
    fn mmap(at: usize, bytes: usize, access: i32, flags: i32, file: i32, offset: i64) -> *mut u8;
    fn mprotect(at: *mut u8, bytes: usize, access: i32) -> i32;
}

/// Numbers that end where readable memory does.
fn at_page_end(count: usize) -> &'static mut [u32] {
    const BYTES: usize = 1 << 20;
    unsafe {
        let end = mmap(0, 2 * BYTES, 3, 0x22, -1, 0).add(BYTES);
        mprotect(end, BYTES, 0);
        let numbers = std::slice::from_raw_parts_mut(end.cast::<u32>().sub(count), count);
        numbers.iter_mut().enumerate().for_each(|(at, number)| *number = (at * 7 % 11) as u32);
        numbers
    }
}

struct Farewell;

impl Drop for Farewell {
    fn drop(&mut self) {
        println!("left");
    }
}

pub struct Layer<'a> {
    weights: &'a [u32],
    rows: usize,
}

#[inline(never)]
#[no_mangle]
pub fn in_struct(layer: &Layer, table: &[u32], out: &mut [u32]) {
    let cols = out.len();
    for (j, result) in out.iter_mut().enumerate() {
        let sum: u32 = (0..layer.rows).map(|i| layer.weights[i * cols + j]).sum();
        *result = table[sum as usize];
    }
}

#[inline(never)]
#[no_mangle]
pub fn in_vector(m: &Vec<u32>, rows: usize, table: &[u32], out: &mut [u32]) {
    let (cols, _farewell) = (out.len(), Farewell);
    for j in 0..cols {
        let sum: u32 = (0..rows).map(|i| m[i * cols + j]).sum();
        out[j] = table[sum as usize];
    }
}

#[inline(never)]
#[no_mangle]
pub fn histogram(m: &[u32], rows: usize, cols: usize, bins: &mut [u32]) {
    for j in 0..cols {
        let sum: u32 = (0..rows).map(|i| m[i * cols + j]).sum();
        bins[sum as usize] += 1;
    }
}

#[inline(never)]
#[no_mangle]
pub fn until_large(m: &[u32], rows: usize, cols: usize) -> Option<usize> {
    (0..cols).find(|j| (0..rows).map(|i| m[i * cols + j]).sum::<u32>() > 1000)
}

#[inline(never)]
#[no_mangle]
pub fn by_pointer(m: &[u32], rows: usize, curve: fn(u32) -> u32, out: &mut [u32]) {
    let (cols, _farewell) = (out.len(), Farewell);
    for j in 0..cols {
        out[j] = curve((0..rows).map(|i| m[i * cols + j]).sum());
    }
}

/// The number behind the pointer is the length of some slice, but not of the pointer's.
#[repr(C)]
pub struct Raw {
    first: NonNull<u32>,
    entries: usize,
}

#[inline(never)]
#[no_mangle]
pub unsafe fn beside_a_length(raw: &Raw, rows: usize, table: *const u32, out: &mut [u32]) {
    let (cols, table) = (out.len(), std::slice::from_raw_parts(table, raw.entries));
    for j in 0..cols {
        let sum: u32 = (0..rows).map(|i| raw.first.add(i * cols + j).read()).sum();
        out[j] = table[sum as usize];
    }
}

/// The length counts bytes, and the loads take words.
#[inline(never)]
#[no_mangle]
pub unsafe fn bytes_as_words(bytes: &&[u8], rows: usize, table: &[u32], out: &mut [u32]) {
    let (cols, first) = (out.len(), bytes[4 * rows]);
    for j in 0..cols {
        let sum: u32 = (0..rows).map(|i| *bytes.as_ptr().cast::<u32>().add(i * cols + j)).sum();
        out[j] = table[sum as usize] + u32::from(first);
    }
}

fn show(run: impl FnOnce(&mut [u32])) {
    let mut out = vec![1; COLS];
    let _ = catch_unwind(AssertUnwindSafe(|| run(black_box(&mut out))));
    println!("{}", out.iter().fold(0u32, |sum, &value| sum.wrapping_mul(31) ^ value));
}

fn main() {
    std::panic::set_hook(Box::new(|info| println!("{info}")));
    let (table, rows): (Vec<u32>, _) = ((0..200_000).collect(), black_box(ROWS));
    let curves: [fn(u32) -> u32; 2] = [|x| x ^ x >> 2, |x| if x < 1000 { x } else { panic!("{x} is large") }];
    // The last row has so many columns, and one element is too large for every table.
    for (columns, large) in [(COLS, None), (COLS, Some(700)), (301, Some(300)), (41, Some(40)), (500, None)] {
        let m = at_page_end((ROWS - 1) * COLS + columns);
        large.inspect(|&at| m[at] = 1 << 20);
        show(|out| in_struct(black_box(&Layer { weights: m, rows }), &table, out));
        show(|out| in_vector(&m.to_vec(), rows, &table, out));
        show(|out| histogram(m, rows, black_box(COLS), out));
        show(|_| println!("{:?}", until_large(m, rows, black_box(COLS))));
        curves.into_iter().for_each(|curve| show(|out| by_pointer(m, rows, black_box(curve), out)));
        if large.is_some() {
            let raw = Raw { first: NonNull::from(&*m).cast(), entries: table.len() };
            show(|out| unsafe { beside_a_length(black_box(&raw), rows, table.as_ptr(), out) });
            show(|out| unsafe { bytes_as_words(black_box(&m.align_to().1), rows, &table, out) });
        }
    }
}
