// A local array is read through a pointer that was chosen in front of the nest; expect: same-output
#include "support.h"

KERNEL void kernel(long n, int local, int *other, long k) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) {
      int pair[2] = {b[i][j], b[i][j] * 3};
      const int *from = local ? pair : other;
      a[i][j] += from[k];
    }
}
int main(void) {
  fill();
  kernel(N, 1, c, 1);
  report(0);
}
