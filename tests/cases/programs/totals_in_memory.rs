// Integer totals and counts that live in memory, beside ones that the nest also looks at; expect: interchanged
use std::hint::black_box;

#[inline(never)]
#[no_mangle]
pub fn kernel(pixels: &[u8], total: &mut u32, counts: &mut [u32; 256], rows: usize, cols: usize) {
    for j in 0..cols {
        for i in 0..rows {
            *total = total.wrapping_add(pixels[i * cols + j].into());
        }
    }
    for j in 0..cols {
        for i in 0..rows {
            counts[usize::from(pixels[i * cols + j])] += 1;
        }
    }
}

#[inline(never)]
#[no_mangle]
pub fn near_misses(pixels: &[u8], ranks: &mut [u32], counts: &mut [u32; 256], total: &mut u32, rows: usize, cols: usize) {
    for j in 0..cols {
        for i in 0..rows {
            let count = &mut counts[usize::from(pixels[i * cols + j])];
            *count += 1;
            ranks[i * cols + j] = *count;
        }
    }
    for j in 0..cols {
        for i in 0..rows {
            let pixel = usize::from(pixels[i * cols + j]);
            counts[pixel] = counts[pixel].wrapping_add(7);
            counts[255 - pixel] ^= 5;
        }
    }
    for j in 0..cols {
        for i in 0..rows {
            *total = total.wrapping_add(pixels[i * cols + j].into());
            ranks[i * cols + j] ^= *total;
        }
    }
}

fn main() {
    let (rows, cols) = black_box((70, 90));
    let pixels: Vec<u8> = (0..rows * cols).map(|n: usize| (n.wrapping_mul(2654435761) >> 9) as u8).collect();
    let (mut total, mut counts, mut ranks) = (3, [0; 256], vec![0; rows * cols]);
    kernel(&pixels, &mut total, &mut counts, rows, cols);
    near_misses(&pixels, &mut ranks, &mut counts, &mut total, rows, cols);
    std::panic::set_hook(Box::new(|_| {}));
    let short = std::panic::AssertUnwindSafe(|| kernel(black_box(&pixels[..6250]), &mut total, &mut counts, rows, cols));
    assert!(std::panic::catch_unwind(short).is_err());
    let digest = counts.iter().chain(&ranks).fold(0u64, |digest, &word| (digest ^ u64::from(word)).wrapping_mul(0x100000001b3));
    println!("{total} {digest:016x}");
}
