// The last call that fails leaves its code, whichever function it is, and else errno keeps its value; expect: interchanged
// when forced: kernel reordered
#include "support.h"

double x[N * N], y[N * N], out[N * N];

KERNEL void kernel(long rows, long cols, const double *restrict x, const double *restrict y, double *restrict out) {
  for (long j = 0; j < cols; j++)
    for (long i = 0; i < rows; i++)
      out[i * cols + j] = powf(x[i * cols + j], 2.5f) + expf(y[i * cols + j]);
}

int main(void) {
  volatile long n = N;
  // The first is later in the written order, and earlier in memory. `expf` reports a result that is merely tiny.
  static const int late = N - 1, early = N * (N - 1);
  static const struct { int negative, tiny; } ways[] = {{late, early}, {early, late}, {late, late}, {-1, -1}};
  for (int way = 0; way < 4; way++) {
    for (int at = 0; at < N * N; at++)
      x[at] = at == ways[way].negative ? -1 : 2, y[at] = at == ways[way].tiny ? -103.5 : 1;
    errno = EINTR;
    kernel(n, n, x, y, out);
    report(errno);
  }
}
