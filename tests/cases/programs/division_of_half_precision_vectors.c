// A short vector of halves is divided beside a copy that divides; expect: same-output
// flags: -O3 -march=x86-64-v3
// when forced: kernel reordered
#include <stdio.h>
#define N 512
typedef _Float16 T;
T A[N * N * 4], B[N * N * 4], U[4] = {1, 2, 3, 4}, V[4] = {3, 5, 7, 9};

__attribute__((noinline)) void kernel(long n, T *restrict a, T *restrict b) {
    for (long j = 0; j < n; j++)
        for (long i = 0; i < n; i++)
            a[i * n + j] = a[i * n + j] / b[i * n + j];
    for (int k = 0; k < 4; k++)
        U[k] /= V[k];
}

int main(void) {
    for (int i = 0; i < N * N; i++)
        A[i] = i % 17, B[i] = 1 + i % 5;
    volatile long n = N;
    kernel(n, A, B);
    double s = U[0] + U[3];
    for (int i = 0; i < N * N; i++)
        s += A[i];
    printf("%a\n", s);
}
