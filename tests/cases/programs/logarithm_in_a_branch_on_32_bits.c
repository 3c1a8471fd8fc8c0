// A logarithm under a condition gets no negative argument where a pointer is narrower than a double; expect: same-output
// flags: -m32 -msse2 -mfpmath=sse
// when forced: kernel reordered
#include "support.h"

double sums[N * N], in[N * N], other[N];

KERNEL void kernel(long rows, long cols, double *restrict sums, const double *restrict in, const double *restrict other) {
  for (long j = 0; j < cols; j++)
    for (long i = 0; i < rows; i++) {
      double x = in[i * cols + j];
      sums[i * cols + j] += x > 0 ? (log(x) > 0.25 ? 0.25 : 0) : other[i];
    }
}

int main(void) {
  volatile long n = N;
  for (int at = 0; at < N * N; at++)
    in[at] = at % 7 - 3;
  errno = 0;
  kernel(n, n, sums, in, other);
  report(errno);
}
