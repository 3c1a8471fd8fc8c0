// With denormals as zeros, a test for zero holds for a denormal; expect: interchanged
// flags: -march=x86-64-v3
#include <stdio.h>
#include <xmmintrin.h>

enum { N = 200 };
double a[N * N], b[N * N];

__attribute__((noinline)) void kernel(int n, double *restrict a, const double *restrict b) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      if (b[i * n + j] > 1 && a[i * n + j] == 0)
        a[i * n + j] += b[i * n + j];
}

int main(void) {
  volatile int n = N;
  for (int at = 0; at < N * N; at++)
    a[at] = at % 2 ? 1e-310 : 1, b[at] = at % 3;
  unsigned usual = _mm_getcsr();
  _mm_setcsr(usual | 0x8040);
  kernel(n, a, b);
  _mm_setcsr(usual);
  double sum = 0;
  for (int at = 0; at < N * N; at++)
    sum += a[at];
  printf("%g\n", sum);
}
