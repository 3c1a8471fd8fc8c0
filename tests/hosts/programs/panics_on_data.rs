//! Each kernel converts floats to bytes, and panics for one that does not fit.

use std::hint::black_box;
use std::panic::{AssertUnwindSafe, catch_unwind};

const PAGE: usize = 4096;
const N: usize = 3000;

extern "C" {
    fn mmap(address: *mut u8, bytes: usize, protection: i32, flags: i32, file: i32, offset: i64) -> *mut u8;
    fn mprotect(address: *mut u8, bytes: usize, protection: i32) -> i32;
}

#[inline(always)]
fn byte(value: f32) -> u8 {
    (value > -1.0 && value < 256.0).then(|| unsafe { value.to_int_unchecked() }).unwrap()
}

#[inline(never)]
#[no_mangle]
pub fn contrast(from: &[f32], to: &mut [u8], gain: f32) {
    for (to, from) in to.iter_mut().zip(from) {
        *to = byte(((from / 255.0 - 0.5) * gain + 0.5) * 255.0);
    }
}

/// A copy that gives up must not have changed what the original reads again.
#[inline(never)]
#[no_mangle]
pub fn contrast_in_place(values: &mut [u8], gain: f32) {
    for value in values {
        *value = byte(((f32::from(*value) / 255.0 - 0.5) * gain + 0.5) * 255.0);
    }
}

/// Nothing beyond the element that panics need be there.
#[inline(never)]
#[no_mangle]
pub unsafe fn by_pointers(from: *const f32, to: &mut [u8], gain: f32) {
    for (at, to) in to.iter_mut().enumerate() {
        *to = byte(((*from.add(at) / 255.0 - 0.5) * gain + 0.5) * 255.0);
    }
}

#[inline(never)]
#[no_mangle]
pub fn filter(from: &[f32], weights: &[f32], to: &mut [u8]) {
    for x in 0..to.len() {
        let mut sum = 0.0;
        for tap in 0..weights.len() {
            sum += weights[tap] * from[x + tap];
        }
        to[x] = byte(sum);
    }
}

#[inline(never)]
#[no_mangle]
pub fn pixels(from: &[[u8; 3]], to: &mut [[u8; 3]], gain: f32) {
    for (to, from) in to.iter_mut().zip(from) {
        *to = from.map(|channel| byte(((f32::from(channel) / 255.0 - 0.5) * gain + 0.5) * 255.0));
    }
}

fn show<T: std::fmt::Debug>(mut out: Vec<T>, run: impl FnOnce(&mut [T])) {
    let _ = catch_unwind(AssertUnwindSafe(|| run(&mut out)));
    println!("{:x}", format!("{out:?}").bytes().fold(0u64, |sum, it| sum.wrapping_mul(31).wrapping_add(it.into())));
}

/// A copy of the values that ends at an unreadable page.
fn before_a_gap(values: &[f32]) -> *const f32 {
    unsafe {
        let gap = mmap(std::ptr::null_mut(), 5 * PAGE, 3, 0x22, -1, 0).add(4 * PAGE);
        assert_eq!(mprotect(gap, PAGE, 0), 0);
        let start = gap.cast::<f32>().sub(values.len());
        start.copy_from(values.as_ptr(), values.len());
        start
    }
}

fn main() {
    std::panic::set_hook(Box::new(|info| println!("{info}")));
    let (gain, weights) = black_box((1.25, [0.25, 0.125, 0.25, 0.125, 0.0625, 0.0625, 0.125]));
    for bad in [N + 9, 0, 1, 15, 16, 17, 127, 128, 143, 144, 145, 1023, 1024, 1500, N - 1] {
        let bytes: Vec<u8> = (0..N + 6).map(|at| if at == bad { 255 } else { (40 + at * 7 % 170) as u8 }).collect();
        for wrong in [f32::NAN, 9000.0, -9000.0] {
            let floats: Vec<f32> = bytes.iter().map(|&it| if it == 255 { wrong } else { it.into() }).collect();
            show(vec![1; N], |to| contrast(&floats, to, gain));
            show(vec![1; N], |to| filter(&floats, black_box(&weights[..]), to));
            show(vec![1; N], |to| filter(&floats[..N / 2], black_box(&weights[..]), to));
            show(vec![1; N], |to| unsafe { by_pointers(before_a_gap(&floats[..N.min(bad + 1)]), to, gain) });
        }
        let picture: Vec<[u8; 3]> = bytes.chunks_exact(3).map(|it| [it[0], it[1], it[2]]).collect();
        show(vec![[1; 3]; N / 3], |to| pixels(&picture, to, gain));
        show(bytes, |values| contrast_in_place(values, gain));
    }
}
