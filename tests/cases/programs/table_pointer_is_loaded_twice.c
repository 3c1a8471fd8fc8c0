// Two loads of one field are taken for one table only where they are the same; expect: interchanged
// when forced: kernel reordered, kernel original
#include "support.h"

enum { ROWS = 150, COLS = 140 };
struct matrix {
  double **rows;
};
double cells[2][ROWS][COLS], *tables[2][ROWS];

KERNEL void maybe_replace(struct matrix *m, int replaces) {
  if (replaces)
    m->rows = tables[1];
}

KERNEL void kernel(struct matrix *m, int rows, int cols, int replaces) {
  double **before = m->rows;
  maybe_replace(m, replaces);
  double **after = m->rows;
  for (int j = 0; j < cols; j++)
    for (int i = 0; i < rows; i++)
      after[i][j] += before[i][j] / 2 + i;
}

int main(void) {
  volatile int rows = ROWS, cols = COLS;
  for (int at = 0; at < 2 * ROWS; at++)
    tables[at % 2][at / 2] = cells[at % 2][at / 2];
  for (int replaces = 0; replaces < 2; replaces++) {
    kernel(&(struct matrix){tables[0]}, rows, cols, replaces);
    printf("%a %a\n", cells[0][99][77], cells[1][99][77]);
  }
}
