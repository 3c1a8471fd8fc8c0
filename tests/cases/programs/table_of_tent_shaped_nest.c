// A table has only the rows that a tent-shaped nest reaches; expect: same-output
// when forced: kernel reordered
#include "support.h"

KERNEL void kernel(int **rows, long n) {
  for (long j = 0; j < n; j++) {
    long height = j + 1 < n - j ? j + 1 : n - j;
    for (long i = 0; i < height; i++)
      rows[i][j] += 1;
  }
}
int main(void) {
  fill();
  int **rows = at_page_end(N / 2 * sizeof *rows);
  for (int i = 0; i < N / 2; i++)
    rows[i] = a[i];
  kernel(rows, N);
  report(0);
}
