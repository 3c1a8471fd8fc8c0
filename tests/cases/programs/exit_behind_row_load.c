// An exit behind the load of a row ends the nest before the table does; expect: same-output
// when forced: kernel original
#include "support.h"

KERNEL void kernel(int **rows, const long *last, long n) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) {
      rows[i][j] += 1;
      if (i >= last[j])
        stop(i);
    }
}
long last[N] = {99};
int main(void) {
  fill();
  int **rows = at_page_end(100 * sizeof *rows);
  for (int i = 0; i < 100; i++)
    rows[i] = a[i];
  kernel(rows, last, N);
}
