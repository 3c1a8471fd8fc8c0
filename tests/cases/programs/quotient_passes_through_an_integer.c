// The back end puts all that leads to one side of a choice of floats behind a branch; expect: interchanged
// when forced: kernel_ reordered
#include <fenv.h>
#include <math.h>
#include <stdio.h>

enum { N = 400 };
float above[N * N], below[N * N], out[N * N];

#define KERNEL(name, value)                                                                                            \
  __attribute__((noinline)) void kernel_##name(long n, long m) {                                                       \
    for (long j = 0; j < m; j++)                                                                                       \
      for (long i = 0; i < n; i++) {                                                                                   \
        float a = above[i * m + j], b = below[i * m + j];                                                              \
        out[i * m + j] = value;                                                                                        \
      }                                                                                                                \
  }

KERNEL(compared, b > 0 && a > 0 ? a / b > 1 : 0)
KERNEL(truncated, a != 1 && b > 0.5f ? (long)(a / b * 2) : a)

// The root is the same all along the new inner loop.
__attribute__((noinline)) void kernel_root(long n, long m) {
  for (long j = 0; j < m; j++)
    for (long k = 0; k < n; k++)
      for (long i = 0; i < n; i++)
        out[i * m + j] += above[i] > 0.5f ? below[k * m + j] / sqrtf(above[i]) : 0;
}

int main(void) {
  void (*const volatile kernels[])(long, long) = {kernel_compared, kernel_truncated, kernel_root};
  for (int at = 0; at < N * N; at++)
    above[at] = at % 5 - 1, below[at] = at % 3;
  for (int at = 0; at < 3; at++) {
    feclearexcept(FE_ALL_EXCEPT);
    kernels[at](at < 2 ? N : 203, at < 2 ? N : 203);
    int raised = fetestexcept(FE_INVALID | FE_DIVBYZERO);
    double total = 0;
    for (int n = 0; n < N * N; n++)
      total += out[n];
    printf("flags %d, total %a\n", raised, total);
  }
}
