// LLVM has taken a quotient out of its condition, and puts it back only later; expect: interchanged
// flags: -O3
// when forced: kernel reordered
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>

__attribute__((noinline)) void kernel(long n, long q, long p, double *restrict a, const double *restrict d) {
    for (long i = 0; i < n; i++)
        for (long j = 0; j < n; j++)
            if (i < q)
                a[j * p + i] = d[j * p + i] * (1.0 / (q - i));
}

int main(void) {
    volatile long n = 300, q = 200, p = 320;
    double *a = calloc(p * p, sizeof *a), *d = malloc(p * p * sizeof *d);
    double s = 0;
    for (int i = 0; i < p * p; i++)
        d[i] = 1 + i % 7;
    feclearexcept(FE_ALL_EXCEPT);
    kernel(n, q, p, a, d);
    int z = !!fetestexcept(FE_DIVBYZERO), v = !!fetestexcept(FE_INVALID);
    for (int i = 0; i < p * p; i++)
        s += a[i];
    printf("sum %a divbyzero %d invalid %d\n", s, z, v);
}
