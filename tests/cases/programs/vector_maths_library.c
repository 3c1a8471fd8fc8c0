// A vector maths library would round otherwise in a copy that is vectorized; expect: same-output
// flags: -O2 -fno-math-errno -fveclib=libmvec
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { N = 300 };
double a[N * N], b[N * N];

__attribute__((noinline)) void kernel(long rows, long cols, const double *restrict a, double *restrict b) {
  for (long j = 0; j < cols; j++)
    for (long i = 1; i < rows; i++)
      b[i * cols + j] = sin(b[(i - 1) * cols + j] + a[i * cols + j]);
}

int main(void) {
  volatile long n = N;
  for (int k = 0; k < N * N; k++)
    a[k] = k % 1013 * 0.01;
  kernel(n, n, a, b);
  unsigned long digest = 0, bits;
  for (int k = 0; k < N * N; k++)
    memcpy(&bits, &b[k], 8), digest = digest * 31 + bits;
  printf("%lx\n", digest);
}
