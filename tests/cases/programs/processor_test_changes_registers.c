// The test of the processor keeps the registers that LLVM believes it keeps; expect: same-output
// flags: -O2 -mllvm -enable-ipra
// when forced: product reordered
#include <stdio.h>
#define N 100
double a[N * N], b[N * N], c[N * N];
__attribute__((noinline)) void product(long m, long n, long k, const double *a, const double *b, double *c) {
  for (long i = 0; i < m; i++)
    for (long j = 0; j < n; j++)
      for (long p = 0; p < k; p++)
        c[i * n + j] += a[i * k + p] * b[p * n + j];
}
int main(void) {
  for (int i = 0; i < N * N; i++) a[i] = 1 + i % 7, b[i] = 1 + i % 5;
  volatile long n = N;
  product(n, n, n, a, b, c);
  printf("%g\n", c[77]);
}
