// Reading and writing each test the layout, and LLVM merges their loads of the flag; expect: interchanged
// by default: kernel reordered
use std::hint::black_box;

pub struct Matrix {
    values: Vec<f64>,
    rows: usize,
    cols: usize,
    by_columns: bool,
}

impl Matrix {
    fn place(&self, row: usize, col: usize) -> usize {
        if self.by_columns { col * self.rows + row } else { row * self.cols + col }
    }
}

#[inline(never)]
fn kernel(mut matrix: Matrix, column: &mut [f64], j: usize) -> Matrix {
    for i in 0..matrix.rows {
        let mut sum = 0.0;
        for (k, known) in column.iter().enumerate().take(i.min(j)) {
            sum += matrix.values[matrix.place(i, k)] * known;
        }
        column[i] -= sum;
        let at = matrix.place(i, j);
        matrix.values[at] = column[i];
    }
    matrix
}

fn main() {
    for (by_columns, j) in [(true, 200), (false, 200), (true, 0), (false, 3)] {
        let values = (0..400 * 300).map(|at: u64| (at * at % 1009) as f64 / 1e5).collect();
        let matrix = black_box(Matrix { values, rows: 400, cols: 300, by_columns });
        let matrix = kernel(matrix, black_box(&mut [1.0; 400]), black_box(j));
        println!("{:016x}", matrix.values.iter().fold(0u64, |digest, it| digest.rotate_left(5) ^ it.to_bits()));
    }
}
