// An exit looks at a position whose step is loaded only behind it; expect: same-output
// when forced: kernel original
#include "support.h"

KERNEL void kernel(long n, long m, long at, long limit, const long *step) {
  for (long j = 0; j < m; j++) {
    if (at >= limit) stop(j);
    for (long i = 0; i < n; i++) a[i][j] += b[i][j];
    at += *step;
  }
}

int main(void) {
  static volatile long n = N, at = 7, limit = 7;
  static long *volatile none;
  fill();
  kernel(n, n, at, limit, none);
  report(-1);
}
