// Runs the kernel, and prints what it writes.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 29, COLS = 24, TERMS = 10 };

int kernel(const int64_t *values, uint64_t *out, double *a0, double *a1, double *a2, double *a3);
void stop(int64_t index, int64_t length) { abort(); }

int main(void) {
  static double sums[ROWS * COLS], left[ROWS * TERMS], right[TERMS * COLS];
  for (int at = 0; at < ROWS * TERMS; at++)
    left[at] = at % 17 / 3.0;
  for (int at = 0; at < TERMS * COLS; at++)
    right[at] = at % 13 / 7.0;
  kernel(NULL, NULL, sums, left, right, NULL);
  for (int at = 0; at < ROWS * COLS; at++)
    printf("%a\n", sums[at]);
}
