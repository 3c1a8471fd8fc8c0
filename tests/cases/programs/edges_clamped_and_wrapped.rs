// Neighbours that are clamped to the edge or wrap round it, and a flag over the whole nest; expect: interchanged
use std::hint::black_box;

#[inline(never)]
#[no_mangle]
pub fn kernel(from: &[f32], to: &mut [f32], rows: usize, cols: usize) -> bool {
    let mut large = false;
    for x in 0..cols {
        for y in 0..rows {
            let (above, below) = (y.saturating_sub(1), (y + 1).min(rows - 1));
            let sum = from[above * cols + x] + from[below * cols + x] + from[y * cols + (x + 1) % cols];
            to[y * cols + x] = sum;
            if sum > 280.0 {
                large = true;
            }
        }
    }
    large
}

fn main() {
    for (rows, cols) in black_box([(70, 90), (1, 1), (2, 3)]) {
        let from: Vec<f32> = (0..rows * cols).map(|n| (n * 37 % 101) as f32).collect();
        let mut to = vec![0.0; rows * cols];
        let large = kernel(&from, &mut to, rows, cols);
        println!("{large} {}", to.iter().fold(0.0, |digest, value| digest * 0.99 + value));
    }
}
