// A row that is loaded ahead of the nest is one of the table's rows, or was; expect: interchanged
// when forced: kernel reordered, kernel original
#include "support.h"

enum { ROWS = 170, COLS = 160 };
double cells[ROWS + 1][COLS], *rows[ROWS];

// The pivot's row is among those that are written, in other columns.
KERNEL void kernel(int m, int n, int p, double **a, double *swapped) {
  const double *pivot = a[p];
  if (swapped)
    a[p] = swapped;
  for (int c = p + 1; c < n; c++) {
    double dot = 0;
    for (int r = p; r < m; r++)
      dot += a[r][p] * a[r][c];
    dot /= pivot[p];
    for (int r = p; r < m; r++)
      a[r][c] -= dot * a[r][p];
  }
}

// Each column reads the element of the pivot's row that the column before has written.
KERNEL void chained(int m, int n, int p, double **a) {
  const double *pivot = a[p];
  for (int c = 1; c < n; c++)
    for (int r = 0; r < m; r++)
      a[r][c] += pivot[c - 1] / 64;
}

int main(void) {
  volatile int m = ROWS, n = COLS, p = 3;
  for (int way = 0; way < 4; way++) {
    for (int r = 0; r < ROWS; r++)
      rows[r] = cells[r];
    for (int at = 0; at < (ROWS + 1) * COLS; at++)
      cells[at / COLS][at % COLS] = 1 + at % 13;
    // The old pivot is then an element that another row writes.
    if (way == 2)
      rows[p] = cells[9] + 2;
    if (way < 3)
      kernel(m, n, p, rows, way ? cells[ROWS] : 0);
    else
      chained(m, n, p, rows);
    double sum = 0;
    for (int at = 0; at < (ROWS + 1) * COLS; at++)
      sum = sum / 2 + cells[at / COLS][at % COLS] * (at % 7), sum += at % 97 ? 0 : printf("%a\n", sum);
  }
}
