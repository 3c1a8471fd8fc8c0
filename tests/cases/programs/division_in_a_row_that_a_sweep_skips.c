// Fused, the second sweep has a quotient that no step changes, and must not make it for row 0; expect: interchanged
// when forced: kernel reordered
#include <fenv.h>
#include <stdio.h>
#include <stdlib.h>

__attribute__((noinline)) void kernel(int T, int n, int m, double *restrict a, double *restrict b) {
    for (int t = 0; t < T; t++) {
        for (int i = 0; i < n; i++)
            for (int j = 1; j < m - 1; j++)
                b[i * m + j] = 0.5 * (a[i * m + j - 1] + a[i * m + j + 1]);
        for (int i = 1; i < n; i++)
            for (int j = 1; j < m - 1; j++)
                a[i * m + j] = b[i * m + j] * (1.0 / i);
    }
}

int main(void) {
    volatile int T = 10, n = 500, m = 500;
    double *a = malloc(8 * n * m), *b = malloc(8 * n * m), s = 0;
    for (int i = 0; i < n * m; i++)
        a[i] = b[i] = 1 + i % 7;
    feclearexcept(FE_ALL_EXCEPT);
    kernel(T, n, m, a, b);
    int f = !!fetestexcept(FE_DIVBYZERO);
    for (int i = 0; i < n * m; i++)
        s += a[i];
    printf("sum %a divbyzero %d\n", s, f);
}
