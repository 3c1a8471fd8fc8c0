// A float that no column changes decides whether the columns run, unless one does change it; expect: interchanged
// when forced: kernel reordered, kernel original
#include "support.h"

#include <math.h>

enum { ROWS = 70, COLS = 60 };
double cells[ROWS][COLS], *rows[ROWS];

KERNEL void kernel(int m, int n, double **a, const double *pivot) {
  for (int c = 0; c < n; c++) {
    if (*pivot == 0)
      continue;
    for (int r = 0; r < m; r++)
      a[r][c] = a[r][c] * 2 - 8;
  }
}

int main(void) {
  volatile int m = ROWS, n = COLS;
  static const double apart[] = {1, 0, -0.0, NAN};
  for (int way = 0; way < 5; way++) {
    for (int at = 0; at < ROWS * COLS; at++)
      rows[at / COLS] = cells[at / COLS], cells[at / COLS][at % COLS] = 4 + at % 2;
    // The last pivot becomes zero half way through.
    kernel(m, n, rows, way < 4 ? &apart[way] : &cells[5][30]);
    double sum = 0;
    for (int at = 0; at < ROWS * COLS; at++)
      sum += cells[at / COLS][at % COLS] * (at % 11);
    printf("%a\n", sum);
  }
}
