#include <stdio.h>

enum { ROWS = 300, COLS = 400 };

void scale(int rows, int cols, double *cells, double factor);

static double cells[ROWS * COLS];

int main(void) {
  for (int n = 0; n < ROWS * COLS; n++)
    cells[n] = n % 7;
  scale(ROWS, COLS, cells, 2);
  double total = 0;
  for (int n = 0; n < ROWS * COLS; n++)
    total += cells[n];
  printf("total %.0f\n", total);
}
