//! Eight modules with nests in them. rustc makes a codegen unit of each.

macro_rules! modules {
    ($($name:ident: $factor:literal),+) => {
        $(pub mod $name {
            #[inline(never)]
            pub fn product(a: &[f64], b: &[f64], c: &mut [f64], n: usize) {
                for i in 0..n {
                    for j in 0..n {
                        c[i * n + j] = (0..n).map(|k| $factor * a[i * n + k] * b[k * n + j]).sum();
                    }
                }
            }

            #[inline(never)]
            pub fn scale(table: &mut [Vec<f64>], cols: usize) {
                for j in 0..cols {
                    for i in 0..table.len() {
                        table[i][j] *= $factor;
                    }
                }
            }
        })+
    };
}

modules!(a: 1.5, b: 2.5, c: 3.5, d: 4.5, e: 5.5, f: 6.5, g: 7.5, h: 8.5);
