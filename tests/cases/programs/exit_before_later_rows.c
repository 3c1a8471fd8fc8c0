// A triangular nest ends before it has reached the last rows of a table; expect: same-output
#include "support.h"

KERNEL void kernel(int **rows, const long *done, long n) {
  for (long j = 0; j < n; j++) {
    if (done[j] > 0)
      stop(j);
    for (long i = 0; i <= j; i++)
      rows[i][j] += 1;
  }
}
long done[N] = {[100] = 1};
int main(void) {
  fill();
  int **rows = at_page_end(100 * sizeof *rows);
  for (int i = 0; i < 100; i++)
    rows[i] = a[i];
  kernel(rows, done, N);
}
