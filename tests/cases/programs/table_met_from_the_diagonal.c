// Each pass meets one more entry of a table, and starts at that one; expect: same-output
#include "support.h"

KERNEL void kernel(long n, const long *length) {
  for (long j = 0; j < n; j++)
    for (long i = j; i >= 0; i--) {
      if (j >= length[i]) stop(j);
      a[i][j] += b[i][j];
    }
}

int main(void) {
  static volatile long n = N;
  long *length = at_page_end(3 * sizeof(long));
  length[0] = length[1] = N, length[2] = 0;
  fill();
  kernel(n, length);
  report(-1);
}
