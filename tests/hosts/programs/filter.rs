//! Both state variables need a slot for each column, and no output can hold them.

#![no_std]

#[inline(never)]
fn filter_slices(rows: usize, cols: usize, input: &[f32], out: &mut [f32]) {
    for j in 0..cols {
        let (mut y1, mut y2) = (0.0, 0.0);
        for i in 0..rows {
            let y = input[i * cols + j] + 0.5 * y1 - 0.25 * y2;
            out[i * cols + j] = y;
            (y1, y2) = (y, y1);
        }
    }
}

/// # Safety
///
/// The pointers lead to separate arrays of `rows * cols` elements.
#[no_mangle]
pub unsafe extern "C" fn filter(rows: usize, cols: usize, input: *const f32, out: *mut f32) {
    let count = core::hint::black_box(rows * cols);
    filter_slices(rows, cols, core::slice::from_raw_parts(input, count), core::slice::from_raw_parts_mut(out, count));
}

#[panic_handler]
fn halt(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
