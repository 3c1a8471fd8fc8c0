// An overflow keeps the nest from the rows that are not there, so nothing may look at them; expect: same-output
#include "support.h"

KERNEL void kernel(long rows, long cols, const int *restrict from, int *restrict sums) {
  for (long j = 0; j < cols; j++) {
    int sum = 0;
    for (long i = 0; i < rows; i++)
      if (__builtin_add_overflow(sum, from[i * cols + j], &sum))
        stop(i);
    sums[j] = sum;
  }
}

int main(void) {
  int *from = at_page_end(2 * N * sizeof *from);
  from[0] = from[N] = INT_MAX;
  volatile long rows = N, cols = N;
  kernel(rows, cols, from, c);
  return 1;
}
