// Checked sums read nothing that a condition keeps them from; expect: same-output
// flags: -Coverflow-checks=on
use std::hint::black_box;

const N: usize = 512;

#[inline(never)]
#[no_mangle]
pub fn plain(a: &[i32], extra: &[i32], out: &mut [i32], n: usize) {
    for j in 0..n {
        for i in 0..n {
            out[i * n + j] = a[i * n + j] + extra[i * n + j];
        }
    }
}

#[inline(never)]
#[no_mangle]
pub fn optional(a: &[i32], extra: &[i32], out: &mut [i32], n: usize) {
    for j in 0..n {
        for i in 0..n {
            let at = i * n + j;
            let mut value = a[at];
            if at < extra.len() {
                value += extra[at];
            }
            out[at] = value;
        }
    }
}

/// It checks one row more than it stores.
#[inline(never)]
#[no_mangle]
pub fn tested_first(a: &[i32], out: &mut [i32], n: usize, last: usize) -> Option<()> {
    for j in 0..n {
        let mut i = 0;
        loop {
            let tripled = a[i * n + j].checked_mul(3)?;
            if i == last {
                break;
            }
            out[i * n + j] = tripled;
            i += 1;
        }
    }
    Some(())
}

fn main() {
    let (n, mut a, mut out) = (black_box(N), vec![1; N * N], vec![0; N * N]);
    plain(&a, &a, &mut out, n);
    println!("{}", out.iter().sum::<i32>());
    optional(&a, black_box(&Vec::new()), &mut out, n);
    println!("{}", out.iter().sum::<i32>());
    a[N * N - 5] = i32::MAX;
    println!("{:?}", tested_first(&a, &mut out, n, black_box(N - 1)));
    println!("{}", out.iter().sum::<i32>());
}
