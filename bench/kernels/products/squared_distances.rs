// The squared distance of each point from each centre, written with iterators.
#[path = "../harness/mod.rs"]
mod harness;

use std::hint::black_box;

#[inline(never)]
#[no_mangle]
pub fn kernel(points: &[f32], centres: &[f32], out: &mut [f32], n: usize, p: usize) {
    for (point, row) in points.chunks_exact(p).zip(out.chunks_exact_mut(n)) {
        for (centre, distance) in centres.chunks_exact(p).zip(row) {
            *distance = point.iter().zip(centre).map(|(x, y)| (x - y) * (x - y)).sum();
        }
    }
}

fn main() {
    let size = harness::size_or(500);
    let (p, n) = harness::shape_or(size + 1, size + 5);
    let m = harness::depth_or(size + 3);
    let mut random = harness::Random::new();
    let (points, centres, mut out) = (random.floats(m * p), random.floats(n * p), random.floats(m * n));

    kernel(black_box(&points), black_box(&centres), &mut out, n, p);
    harness::print_checksum(&out);
    harness::print_time(|| kernel(black_box(&points), black_box(&centres), black_box(&mut out), n, p));
}
