// Each of many loads takes its address from all before it; expect: same-output
#include "support.h"

KERNEL void kernel(const long *steps, long n) {
  for (long j = 0; j < n; j++) {
    long x = j;
#pragma clang loop unroll(full)
    for (int k = 0; k < 30; k++)
      x += steps[x];
    for (long i = 0; i < n; i++)
      a[i][j] += b[i][x];
  }
}
long steps[N] = {1, 1, 1};
int main(void) {
  fill();
  kernel(steps, N);
  report(0);
}
