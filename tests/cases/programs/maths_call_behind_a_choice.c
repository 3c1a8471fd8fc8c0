// LLVM makes these calls ahead of their condition, and only the back end undoes that; expect: interchanged
// when forced: kernel_ reordered
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <stdio.h>

enum { N = 420 };
float given[N * N], out[N * N];

#define KERNEL(name, value)                                                                                            \
  __attribute__((noinline)) void kernel_##name(long n, long m) {                                                       \
    for (long j = 0; j < m; j++)                                                                                       \
      for (long i = 0; i < n; i++) {                                                                                   \
        float y = given[i * m + j];                                                                                    \
        out[i * m + j] = value;                                                                                        \
      }                                                                                                                \
  }

KERNEL(chosen, y > 0 ? logf(y) : 0)
KERNEL(widened, y > 0 ? y * log2(y) : 0)
KERNEL(clamped, log10f(y > 0 ? y : 1))

// Here it is a later pass that would move the root ahead of the choice.
__attribute__((noinline)) void kernel_channels(long n, long m) {
  for (long j = 0; j < m / 3; j++)
    for (long i = 0; i < n; i++)
      for (long k = 0; k < 3; k++) {
        float y = given[i * m + 3 * j + k];
        out[i * m + 3 * j + k] = sqrtf(y > 0 ? y : 0);
      }
}

int main(void) {
  void (*const volatile kernels[])(long, long) = {kernel_chosen, kernel_widened, kernel_clamped, kernel_channels};
  for (int at = 0; at < N * N; at++)
    given[at] = at % 11 - 2;
  for (int at = 0; at < 4; at++) {
    errno = 0;
    feclearexcept(FE_ALL_EXCEPT);
    kernels[at](N, N);
    int error = errno, raised = fetestexcept(FE_INVALID | FE_DIVBYZERO);
    double total = 0;
    for (int n = 0; n < N * N; n++)
      total += out[n];
    printf("errno %d, flags %d, total %a\n", error, raised, total);
  }
}
