// Rounding towards zero, an overflow gives a finite number and still sets errno; expect: same-output
// flags: -O2
// when forced: kernel reordered
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <stdio.h>

enum { N = 256 };
double x[N * N], y[N * N], out[N * N];

__attribute__((noinline)) void kernel(long rows, long cols, const double *restrict x, const double *restrict y, double *restrict out) {
  for (long j = 0; j < cols; j++)
    for (long i = 0; i < rows; i++)
      out[i * cols + j] = pow(x[i * cols + j], y[i * cols + j]);
}

int main(void) {
  volatile long n = N;
  for (int k = 0; k < N * N; k++)
    x[k] = 1, y[k] = 2.5;
  x[0] = -1, x[N * N - 1] = 1e300;
  fesetround(FE_TOWARDZERO);
  kernel(n, n, x, y, out);
  printf("%d\n", errno);
}
