// The back end moves a division and the work on it behind the test of its divisor; expect: interchanged
// flags: -O3 -mavx2
// when forced: kernel reordered
#include <fenv.h>
#include <stdio.h>
#define N 512
double A[N * N], B[N * N], O[N * N];
int C[N * N];

__attribute__((noinline)) void kernel(long n, double *restrict a, double *restrict b, int *restrict c,
                                      double *restrict o) {
    for (long j = 0; j < n; j++)
        for (long i = 0; i < n; i++) {
            long x = i * n + j;
            double q = a[x] / b[x] * a[x];
            if (b[x] != 0 && c[x])
                o[x] = q;
        }
}

int main(void) {
    for (int i = 0; i < N * N; i++)
        A[i] = 1 + i % 17, B[i] = i % 5, C[i] = i % 3;
    feclearexcept(FE_ALL_EXCEPT);
    volatile long n = N;
    kernel(n, A, B, C, O);
    int z = !!fetestexcept(FE_DIVBYZERO);
    double s = 0;
    for (int i = 0; i < N * N; i++)
        s += O[i] * (i % 7 + 1);
    printf("%a divbyzero=%d\n", s, z);
}
