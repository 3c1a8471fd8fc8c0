// Beyond a panic, a copy loads only what lies in a slice; expect: interchanged
// when forced: kernel reordered
use std::hint::black_box;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::ptr::NonNull;

extern "C" {
    fn mmap(address: *mut u8, bytes: usize, protection: i32, flags: i32, file: i32, offset: i64) -> *mut u8;
    fn mprotect(address: *mut u8, bytes: usize, protection: i32) -> i32;
}

/// Ones that end at unreadable pages. If they fill their own, they start at such too.
fn before_a_gap(count: usize) -> &'static mut [f32] {
    let (bytes, gap) = ((4 * count).next_multiple_of(4096), 1 << 20);
    let values = unsafe {
        let end = mmap(std::ptr::null_mut(), bytes + 2 * gap, 0, 0x22, -1, 0).add(gap + bytes);
        assert_eq!(mprotect(end.sub(bytes), bytes, 3), 0);
        std::slice::from_raw_parts_mut(end.cast::<f32>().sub(count), count)
    };
    values.fill(1.0);
    values
}

#[inline(never)]
#[no_mangle]
pub fn kernel(a: &[f32], out: &mut [f32], rows: usize, cols: usize) {
    for j in 0..cols {
        let mut sum = 0.0;
        for i in 0..rows {
            sum += a[i * cols + j];
        }
        assert!(sum < 1e6);
        out[j] = sum;
    }
}

/// The check of `a[at]` says nothing of `a[2 * at]`.
#[inline(never)]
#[no_mangle]
pub fn double_index(a: &[f32], b: &[f32], out: &mut [f32], rows: usize, cols: usize, step: usize) {
    for j in 0..cols {
        let at = j * step;
        assert!((a[at] < 1e6) & (2 * at < a.len()));
        let mut sum = (a[2 * at] * a[at]).sqrt() / a[at];
        for i in 0..rows {
            sum += b[i * cols + j];
        }
        out[j] = sum;
    }
}

/// Nor of an element further down.
#[inline(never)]
#[no_mangle]
pub fn downwards(a: &[f32], b: &[f32], out: &mut [f32], rows: usize, cols: usize, step: usize) {
    for j in 0..cols {
        let at = (cols - 1 - j) * step;
        assert!((a[at] < 1e6) & (at.wrapping_sub(21) < a.len()));
        let mut sum = (a[at.wrapping_sub(21)] * a[at]).sqrt() / a[at];
        for i in 0..rows {
            sum += b[i * cols + j];
        }
        out[j] = sum;
    }
}

/// Without its dead parameters, this has the pointer of one slice beside the length of another.
#[inline(never)]
unsafe fn private(a: &[f32], marks: &[f32], out: &mut [f32], rows: usize, cols: usize) {
    for j in 0..cols {
        let mut sum = 0.0;
        for i in 0..rows {
            let _ = &marks[i * cols + j];
            sum += *a.as_ptr().add(i * cols + j);
        }
        assert!(sum < 1e6);
        out[j] = sum;
    }
}

/// The length is that of the marks.
#[repr(C)]
pub struct Marked {
    data: NonNull<f32>,
    length: usize,
    marks: *const u8,
}

#[inline(never)]
#[no_mangle]
pub unsafe fn like_a_vec(marked: &Marked, out: &mut [f32], rows: usize, cols: usize) {
    let marks = std::slice::from_raw_parts(marked.marks, marked.length);
    for j in 0..cols {
        let mut sum = 0.0;
        for i in 0..rows {
            let _ = &marks[i * cols + j];
            sum += *marked.data.as_ptr().add(i * cols + j);
        }
        assert!(sum < 1e6);
        out[j] = sum;
    }
}

fn show(run: impl FnOnce(&mut [f32])) {
    let mut out = vec![0.0; 1024];
    let _ = catch_unwind(AssertUnwindSafe(|| run(&mut out)));
    println!("{}", out.iter().sum::<f32>());
}

fn main() {
    std::panic::set_hook(Box::new(|info| println!("{info}")));
    let (rows, cols, step) = black_box((40, 1024, 1));
    let (whole, short) = (before_a_gap(rows * cols), before_a_gap((rows - 1) * cols + 4));
    show(|out| double_index(before_a_gap(cols + 6), whole, out, rows, cols, step));
    show(|out| downwards(before_a_gap(cols), whole, out, rows, cols, step));
    show(|out| kernel(whole, out, rows, cols));
    (whole[700], short[3]) = (1e9, 1e9);
    show(|out| kernel(whole, out, rows, cols));
    show(|out| kernel(short, out, rows, cols));
    show(|out| unsafe { private(black_box(short), black_box(whole), black_box(out), rows, cols) });
    let marks = vec![0; rows * cols];
    let marked = Marked { data: NonNull::from(short).cast(), length: marks.len(), marks: marks.as_ptr() };
    show(|out| unsafe { like_a_vec(&marked, out, rows, cols) });
}
