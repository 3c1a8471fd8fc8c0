// A small difference of two huge numbers limits a counter; expect: same-output
// when forced: kernel reordered
#include "support.h"

KERNEL void kernel(long n, long from, long to) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) {
      if (i < to - from)
        b[i][j] += 7;
      a[i][j] += 1;
    }
}
int main(void) {
  fill();
  kernel(N, LONG_MAX - 20, LONG_MAX - 10);
  report(0);
}
