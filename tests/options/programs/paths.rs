//! Two functions with one name, in different modules.

macro_rules! module {
    ($name:ident, $factor:literal) => {
        pub mod $name {
            #[inline(never)]
            pub fn scale(a: &mut [f64], n: usize) {
                for j in 0..n {
                    for i in 0..n {
                        a[i * n + j] *= $factor;
                    }
                }
            }
        }
    };
}

module!(image, 2.0);
module!(sound, 3.0);
