// LLVM widens a division and keeps one lane, and the other holds anything; expect: same-output
// when forced: kernel_ reordered
// flags: -march=x86-64-v3
#include <fenv.h>
#include <math.h>
#include <stdio.h>

enum { N = 91 };
double above[N * N], below[N];
long whole[N * N], others[N * N];
float narrow[N * N];

// The quotient is the same all along the new inner loop.
__attribute__((noinline)) void kernel_invariant(long n, long m, long p, double *a, double *b, long *c, long *d) {
  for (long j = 0; j < m; j++)
    for (long k = 0; k < p; k++)
      for (long i = 0; i < n; i++) {
        double x = a[i * p + k], y = b[i];
        if (x != 1 && y > 0.5)
          c[i * m + j] += fabs(x / y);
        else
          d[i * m + j] = x;
      }
}

// The masks of both operands become one vector, which is divided by its mirror image.
__attribute__((noinline)) void kernel_mirrored(long n, long m, long p, double *a, double *b, float *c) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++)
      for (long k = 0; k < p; k++) {
        double x = a[k * m + j], y = b[i];
        if (x != 1 && y != 0)
          c[i * m + j] += (int)(x / y);
      }
}

int main(void) {
  volatile long n = N;
  for (int at = 0; at < N * N; at++)
    above[at] = at % 2 * 3, below[at % N] = 2;
  feclearexcept(FE_ALL_EXCEPT);
  kernel_invariant(n, n, n, above, below, whole, others);
  kernel_mirrored(n, n, n, above, below, narrow);
  printf("flags %d, %ld %a\n", fetestexcept(FE_INVALID | FE_DIVBYZERO), whole[N + 7], narrow[N + 7]);
}
