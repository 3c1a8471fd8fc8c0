// With denormals as zeros, an element that is never stored keeps its bits; expect: same-output
// flags: -O2
// when forced: kernel original
#include <stdio.h>
#include <xmmintrin.h>

enum { N = 96 };
float a[N * N], c[N * N];

__attribute__((noinline)) void kernel(int n, const float *restrict a, const float *restrict b, float *restrict c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) {
        float x = a[i * n + k] + b[k * n + j];
        if (x < c[i * n + j])
          c[i * n + j] = x;
      }
}

int main(void) {
  volatile int n = N;
  for (int k = 0; k < N * N; k++)
    a[k] = 1, c[k] = 1e-40f;
  unsigned usual = _mm_getcsr();
  _mm_setcsr(usual | 0x8040);
  kernel(n, a, a, c);
  _mm_setcsr(usual);
  printf("%g\n", c[N + 1]);
}
