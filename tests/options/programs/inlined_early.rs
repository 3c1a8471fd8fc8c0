//! A nest so small that rustc inlines it before LLVM does.

#[inline(always)]
unsafe fn small(a: *mut u32, n: usize) {
    let mut j = 0;
    while j < n {
        let mut i = 0;
        while i < n {
            *a.add(i * n + j) ^= i as u32;
            i += 1;
        }
        j += 1;
    }
}

#[inline(never)]
pub unsafe fn caller(a: *mut u32, n: usize) {
    small(a, n)
}
