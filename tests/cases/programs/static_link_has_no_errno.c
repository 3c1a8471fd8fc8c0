// A static link has errno for a nest of logarithms, and memory for a product; expect: same-output
// flags: -O2 -static
// when forced: product packed, logs reordered
#include <math.h>
#include <stdio.h>
#define N 200
double a[N * N], b[N * N], c[N * N];
__attribute__((noinline)) void product(long n, const double *a, const double *b, double *c) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long p = 0; p < n; p++)
        c[i * n + j] += a[i * n + p] * b[p * n + j];
}
__attribute__((noinline)) void logs(long n, const double *a, double *c) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      c[i * n + j] = log(a[i * n + j]);
}
int main(void) {
  for (int i = 0; i < N * N; i++) a[i] = 1 + i % 7, b[i] = 1 + i % 5;
  volatile long n = N;
  product(n, a, b, c);
  logs(n, c, a);
  printf("%g\n", a[77]);
}
