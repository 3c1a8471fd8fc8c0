// A rotated iterator over pixels, and a walk from both ends of a slice, with sizes that do not fit. expect: same-output
// when forced: windows reordered, both_ends reordered, both_ends original
use std::hint::black_box;
use std::panic::{AssertUnwindSafe, catch_unwind};

#[inline(never)]
fn windows(picture: &[u32], width: u32, out: &mut [u32], rows: usize) {
    let (mut x, mut y) = (0, 0);
    let places = out.iter_mut().map(|cell| {
        if x >= width {
            (x, y) = (0, y + 1);
        }
        x += 1;
        (x as usize - 1, y as usize, cell)
    });
    for (x, y, cell) in places {
        *cell = (0..rows).fold(1, |all: u32, k| all.wrapping_mul(3) ^ picture[(y + k) * width as usize + x]);
    }
}

#[inline(never)]
fn both_ends(cells: &mut [u32], width: usize) {
    for x in 0..width {
        let mut at = cells.len().wrapping_sub(width);
        while at != 0 {
            cells[at.wrapping_sub(width).wrapping_add(x)] ^= cells[at.wrapping_add(x)].wrapping_mul(5);
            at = at.wrapping_sub(width);
        }
        for at in (width..cells.len()).step_by(width) {
            cells[at + x] = cells[at + x].wrapping_add(cells[at - width + x]);
        }
    }
}

fn report(length: usize, work: impl FnOnce(&mut [u32])) {
    let mut cells: Vec<u32> = (0..length as u32).map(|n| n * n + 1).collect();
    let outcome = catch_unwind(AssertUnwindSafe(|| work(black_box(&mut cells))));
    let message = outcome.err().and_then(|payload| payload.downcast::<String>().ok());
    println!("{message:?} {:x}", cells.iter().fold(0u32, |all, &cell| all.wrapping_mul(31) ^ cell));
}

fn main() {
    std::panic::set_hook(Box::new(|_| {}));
    let picture: Vec<u32> = (0..120).map(|n| n * 7919).collect();
    for width in [0, 1, 2, 5, 12] {
        for length in [0, 1, 11, 12, 24, 59, 60, 61, 120] {
            report(length, |cells| both_ends(cells, black_box(width)));
            for rows in [0, 3, 7] {
                report(length, |out| windows(black_box(&picture), black_box(width as u32), out, black_box(rows)));
            }
        }
    }
}
