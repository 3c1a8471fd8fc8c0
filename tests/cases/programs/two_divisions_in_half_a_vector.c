// Two divisions that come together in the copy fill half a register; expect: interchanged
// when forced: kernel reordered
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>

__attribute__((noinline)) void kernel(long n, long q, long p, float *restrict a, const float *restrict d) {
    for (long i = 0; i < n; i++)
        if (i > 5)
            for (long j = 0; j < n; j++) {
                float s = 0;
                for (long k = 0; k <= j; k++)
                    s += d[j];
                a[i * p + j] = s * ((float)q / (i - 5));
                s = 0;
                for (long k = 0; k < n; k++)
                    if (k != i)
                        s += d[k] * (1.0f / (n - i));
                a[j * p + i] = s * ((float)q / (n - i));
            }
}

int main(void) {
    volatile long n = 300, q = 200, p = 320;
    float *a = calloc(p * p, sizeof *a), *d = malloc(p * p * sizeof *d);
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
