// A store whose 32-bit index wraps sets the flag that ends the nest; expect: same-output
// when forced: kernel original
#include "support.h"

KERNEL void kernel(long n, long m, long *marks, const unsigned *where, unsigned bias, const long *flag, const long *shift) {
  for (long j = 0; j < m; j++) {
    marks[where[j] + bias] = 1;
    if (*flag) stop(j);
    long s = *shift;
    for (long i = 0; i < n; i++) a[i][j] += b[i][j + s];
  }
}

int main(void) {
  static volatile long n = N;
  static volatile unsigned bias = 0x80000000u;
  static long *volatile none, marks[N];
  static unsigned where[N];
  for (int j = 0; j < N; j++) where[j] = 0x80000000u + j;
  long *volatile p = marks; unsigned *volatile w = where;
  fill();
  kernel(n, n, p, w, bias, p, none);
  report(-1);
}
