// Jacobi sweep over the interior of a grid with ghost cells, using 1..=n ranges.
mod harness;

use std::hint::black_box;

#[cfg(not(by_hand))]
#[inline(never)]
#[no_mangle]
pub fn kernel(old: &[f64], new: &mut [f64], nx: usize, ny: usize) {
    let stride = nx + 2;
    for x in 1..=nx {
        for y in 1..=ny {
            new[y * stride + x] = 0.25
                * (old[y * stride + x - 1]
                    + old[y * stride + x + 1]
                    + old[(y - 1) * stride + x]
                    + old[(y + 1) * stride + x]);
        }
    }
}

#[cfg(by_hand)]
#[inline(never)]
#[no_mangle]
pub fn kernel(old: &[f64], new: &mut [f64], nx: usize, ny: usize) {
    let stride = nx + 2;
    for y in 1..=ny {
        for x in 1..=nx {
            new[y * stride + x] = 0.25
                * (old[y * stride + x - 1]
                    + old[y * stride + x + 1]
                    + old[(y - 1) * stride + x]
                    + old[(y + 1) * stride + x]);
        }
    }
}

fn main() {
    let size = harness::size_or(2000);
    let (ny, nx) = harness::shape_or(size + size / 3, size);
    let mut random = harness::Random::new();
    let old = random.doubles((nx + 2) * (ny + 2));
    let mut new = random.doubles((nx + 2) * (ny + 2));

    kernel(black_box(&old), black_box(&mut new), nx, ny);
    harness::print_checksum(&new);
    harness::print_time(|| kernel(black_box(&old), black_box(&mut new), nx, ny));
}
