// Two comparisons with one difference are not one test when a side wraps; expect: same-output
// when forced: counts reordered, kernel reordered
#include "support.h"

KERNEL void kernel(long n, long skip, long limit) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      if ((i < limit) & ((unsigned long)(i - skip) < (unsigned long)(limit - skip)))
        a[i][j] += b[i][j];
}
KERNEL void counts(long n, long skip) {
  for (long j = 0; j < n; j++) {
    long k = 0;
    for (long i = 0; i < n; i++) {
      a[i][j] += k;
      k += (unsigned long)(i + 1 - skip) < (unsigned long)(n - skip);
    }
  }
}
int main(void) {
  fill();
  kernel(N, 10, 200);
  report(0);
  fill();
  counts(N, 10);
  report(0);
}
