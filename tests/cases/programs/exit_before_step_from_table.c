// An exit looks at a position whose step comes from a table, behind the exit; expect: same-output
#include "support.h"

KERNEL void kernel(long n, long m, long start, long limit, const long *step) {
  for (long j = 0; j < m; j++) {
    long at = start;
    for (long i = 0; i < n; i++) {
      if (at >= limit) stop(i);
      a[i][j] += b[i][j];
      at += step[j] > 1 ? step[j] : 1;
    }
  }
}

int main(void) {
  static volatile long n = N, start = 7, limit = 7;
  static long *volatile none;
  fill();
  kernel(n, n, start, limit, none);
  report(-1);
}
