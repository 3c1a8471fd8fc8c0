// Runs the kernel on arrays that are apart and on arrays that overlap, and prints the flags that it raises.
#include <fenv.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { CELLS = 40 * 128 };

int kernel(const int64_t *values, uint64_t *out, float *divisors, float *cells);
void stop(int64_t index, int64_t length) { abort(); }

int main(void) {
  static float cells[2 * CELLS];
  const int distances[] = {CELLS, 0, 1, 127};
  for (int run = 0; run < 4; run++) {
    for (int at = 0; at < 2 * CELLS; at++)
      cells[at] = at % 3;
    feclearexcept(FE_ALL_EXCEPT);
    kernel((int64_t[]){[14] = 33, 40}, NULL, cells, cells + distances[run]);
    int flags = fetestexcept(FE_INVALID | FE_DIVBYZERO);
    double sum = 0;
    for (int at = 0; at < 2 * CELLS; at++)
      sum += cells[at];
    printf("%a %d\n", sum, flags);
  }
}
