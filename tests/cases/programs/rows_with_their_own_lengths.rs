// Each row has a length of its own, and the copy runs only if all are equal; expect: interchanged
// when forced: kernel reordered, kernel original
use std::hint::black_box;

#[inline(never)]
#[no_mangle]
pub fn kernel(rows: &[Vec<f32>], weights: &[f32], out: &mut [f32]) {
    for (out, row) in out.iter_mut().zip(rows) {
        *out = row.iter().zip(weights).map(|(a, b)| a * b).sum();
    }
}

fn main() {
    let values = |count: usize, seed: usize| (0..count).map(|at| ((at * 37 + seed) % 101) as f32 / 7.0).collect::<Vec<_>>();
    for (odd_row, length) in [(0, 200), (0, 199), (0, 201), (0, 0), (1, 3), (77, 199), (77, 0), (149, 201), (149, 1)] {
        for weights in [200, 150, 300, 0] {
            let rows: Vec<_> = (0..150).map(|row| values(if row == odd_row { length } else { 200 }, row)).collect();
            let mut out = vec![1.0; 150];
            kernel(black_box(&rows), black_box(&values(weights, 5)), &mut out);
            println!("{:x}", out.iter().fold(0u32, |sum, it| sum.wrapping_mul(31).wrapping_add(it.to_bits())));
        }
    }
    kernel(black_box(&[]), &[1.0], &mut [1.0]);
}
