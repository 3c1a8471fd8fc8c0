// Columns behind an exit would raise a flag, or trap; expect: same-output
// when forced: search reordered
#define _GNU_SOURCE
#include "support.h"
#include <fenv.h>

enum { ROWS = 8, COLS = 120 };
_Alignas(4096) float m[ROWS * COLS];

KERNEL long search(const float *m, long rows, long cols) {
  for (long j = 0; j < cols; j++) {
    float sum = 0;
    for (long i = 0; i < rows; i++)
      sum += 1 / m[i * cols + j];
    if (sum > 100)
      return j;
  }
  return -1;
}

int main(void) {
  int watched = FE_DIVBYZERO | FE_INVALID | FE_OVERFLOW;
  for (int traps = 0; traps < 2; traps++)
    for (int last = 30; last < 110; last += 13)
      for (int gap = -2; gap < 12; gap += 3) {
        for (int at = 0; at < ROWS * COLS; at++)
          m[at] = 2;
        m[last] = 0x1p-10;
        // Before the exit, the flags must be raised. The two infinities make a NaN, which ends no search.
        m[COLS + last + gap] = 0.0f;
        m[2 * COLS + last + gap] = -0.0f;
        feclearexcept(FE_ALL_EXCEPT);
        if (traps && gap > 0)
          feenableexcept(watched);
        long found = search(m, ROWS, COLS);
        fedisableexcept(watched);
        printf("%ld %d\n", found, fetestexcept(watched));
      }
}
