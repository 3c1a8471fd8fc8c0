// A limit is loaded again in an inner loop that has run in full before a later load; expect: same-output
#include "support.h"

KERNEL void kernel(long n, long m, long start, const long *fresh, const long *shift) {
  for (long j = 0; j < m; j++) {
    long limit = start;
    for (long i = 0; i < n; i++) {
      if (i >= limit) stop(i);
      a[i][j] += 1;
      if (b[i][j] > 100) limit = *fresh;
    }
    if (j >= *shift) stop(-2);
    if (j >= *fresh) stop(-3);
  }
}

int main(void) {
  static volatile long n = N;
  static long fresh = 3, *volatile p = &fresh, *volatile none;
  fill();
  kernel(n, n, n, p, none);
  report(-1);
}
