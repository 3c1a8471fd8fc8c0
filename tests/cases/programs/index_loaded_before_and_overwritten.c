// An index is loaded ahead of the nest, overwritten, and loaded again; expect: same-output
#include "support.h"

long sums[N][N], sizes[4] = {100, 100};
KERNEL void kernel(long *out, const long *which, const long *sizes, long n) {
  if (*which < 0)
    return;
  for (long j = 0; j < n; j++) {
    out[j] = 1;
    long m = sizes[*which], i = 1;
    do
      out[i * N + j] += 2;
    while (++i < m);
  }
}
int main(void) {
  sums[0][0] = 1L << 40;
  volatile long n = 100;
  kernel(sums[0], sums[0], sizes, n);
  report(sums[5][5]);
}
