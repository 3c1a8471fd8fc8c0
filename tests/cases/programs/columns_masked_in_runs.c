// Runs of flagged columns go without masks, and the columns between them are not touched; expect: interchanged
// flags: -ffp-contract=off
// by default: kernel reordered
#include "support.h"

enum { ROWS = 300, COLS = 1100 };
double cells[ROWS * COLS], factors[COLS], weights[ROWS], counts[COLS];

KERNEL void kernel(int rows, int cols, double *restrict x, const double *factor, double *restrict count) {
  for (int j = 0; j < cols; j++) {
    if (factor[j] != 0)
      for (int i = 0; i < rows; i++)
        x[i * cols + j] -= weights[i] / factor[j];
    count[j] += 1;
  }
}

int main(void) {
  // The lengths of a run and of the gap behind it, and where in those the first column lies.
  static const int patterns[][3] = {{1, 0, 0},  {0, 1, 0},  {15, 1, 0},  {16, 1, 0},    {17, 3, 17}, {16, 16, 8},
                                    {1, 1, 0},  {3, 1, 2},  {200, 9, 0}, {100, 300, 90}, {1099, 1, 0}, {1099, 1, 1099}};
  static volatile int widths[] = {COLS, 1024, 17, 9};
  for (int i = 0; i < ROWS; i++)
    weights[i] = i % 13 + 1;
  for (int at = 0; at < 12 * 4; at++) {
    const int *pattern = patterns[at / 4], cols = widths[at % 4];
    for (int j = 0; j < cols; j++)
      factors[j] = (j + pattern[2]) % (pattern[0] + pattern[1]) < pattern[0] ? j % 7 + 1 : 0;
    kernel(ROWS, cols, cells, factors, counts);
    double total = 0;
    for (int cell = 0; cell < ROWS * COLS; cell++)
      total += cells[cell] * (cell % 1009 + 1) + counts[cell % COLS] * (cell % 1013);
    printf("%a\n", total);
  }
}
