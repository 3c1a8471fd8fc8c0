//! A helper for AVX2 in a codegen unit that holds nothing else.

mod wide {
    use std::arch::x86_64::*;

    #[target_feature(enable = "avx2")]
    pub unsafe fn mix(from: *const i32, n: usize, to: *mut i32) {
        let mut sums = [_mm256_setzero_si256(); 4];
        let mut at = 0;
        while at + 32 <= n {
            for k in 0..4 {
                let x = _mm256_loadu_si256(from.add(at + 8 * k).cast());
                for _ in 0..3 {
                    sums[k] = _mm256_add_epi32(_mm256_hadd_epi32(sums[k], x), _mm256_madd_epi16(x, sums[k]));
                }
            }
            at += 32;
        }
        let [a, b, c, d] = sums;
        _mm256_storeu_si256(to.cast(), _mm256_add_epi32(_mm256_add_epi32(a, b), _mm256_add_epi32(c, d)));
    }
}

fn main() {
    let (numbers, mut mixed) = (Vec::from_iter(0..std::hint::black_box(256)), [0; 8]);
    if is_x86_feature_detected!("avx2") {
        unsafe { wide::mix(numbers.as_ptr(), numbers.len(), mixed.as_mut_ptr()) };
    }
    println!("{mixed:?}");
}
