// Columns behind an exit would raise a flag of the x87 unit; expect: same-output
// flags: -mno-sse2
#include "support.h"
#include <fenv.h>

enum { ROWS = 8, COLS = 120 };
int m[ROWS * COLS];

KERNEL long search(const int *m, long rows, long cols) {
  for (long j = 0; j < cols; j++) {
    int sum = 0;
    for (long i = 0; i < rows; i++)
      sum += 1.5 / m[i * cols + j] > 0.7;
    if (sum > 0)
      return j;
  }
  return -1;
}

int main(void) {
  for (int at = 0; at < ROWS * COLS; at++)
    m[at] = 7;
  m[40] = 1;
  m[COLS + 42] = 0;
  long found = search(m, ROWS, COLS);
  printf("%ld %d\n", found, fetestexcept(FE_DIVBYZERO));
}
