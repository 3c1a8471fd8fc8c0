// A nest that returns at its second element does not first read 64 MiB; expect: same-output
use std::hint::black_box;

#[inline(never)]
#[no_mangle]
pub fn kernel(rows: usize, cols: usize, a: &[i32], sums: &mut [i32]) -> Option<()> {
    for j in 0..cols {
        let mut sum = 0i32;
        for i in 0..rows {
            sum = sum.checked_add(a[i * cols + j])?;
        }
        sums[j] = sum;
    }
    Some(())
}

fn main() {
    std::thread::spawn(|| {
        std::thread::sleep(std::time::Duration::from_secs(5));
        println!("too slow");
        std::process::exit(1)
    });
    let n = black_box(4096);
    let (a, mut sums) = (vec![i32::MAX; n * n], vec![0; n]);
    println!("{}", (0..200_000).filter(|_| kernel(n, n, black_box(&a), &mut sums).is_none()).count());
}
