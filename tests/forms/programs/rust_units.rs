//! Inner loops in another module, which rustc puts into a codegen unit of its own.

mod harness;

mod lines {
    pub struct Line<'a> {
        pub data: &'a [f64],
        pub len: usize,
        pub step: usize,
    }

    /// It is too long for ThinLTO to import.
    pub fn spread(line: &Line) -> Result<f64, Vec<usize>> {
        if line.len < 2 {
            return Err(vec![line.len, line.step]);
        }
        let mut powers = [0.0; 6];
        for i in 0..line.len {
            let (x, mut power) = (line.data[i * line.step], 1.0);
            for sum in &mut powers {
                power *= x;
                *sum += power;
            }
        }
        let mean = powers[0] / line.len as f64;
        Ok((0..30).fold(powers.iter().sum(), |sum: f64, k| sum * mean + f64::from(k)))
    }
}

// form: A helper in another codegen unit that takes a view and returns a `Result`
fn other_unit_sum(a: &[f64], out: &mut [f64], rows: usize, cols: usize) {
    for j in 0..cols {
        let line = lines::Line { data: &a[j.min(a.len())..], len: rows, step: cols };
        out[j] = match lines::spread(&line) {
            Ok(spread) => spread,
            Err(sizes) => return println!("{sizes:?}"),
        };
    }
}

fn main() {
    std::hint::black_box(lines::spread as fn(&lines::Line) -> _);
    run! {
        wide: other_unit_sum;
    }
}
