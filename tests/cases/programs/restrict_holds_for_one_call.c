// The first call writes through one restricted pointer what later calls read through another; expect: same-output
// when forced: kernel reordered
#include "support.h"

void column(const int *cells, long rows, long cols, long j, const int *restrict first, int *restrict out) {
  // These keep LLVM from inlining the helper, which would give the same wrong result without the plugin.
#define CHECK(k)                                                                                                       \
  if (rows == -k)                                                                                                      \
    printf("%ld %ld %ld\n", rows, cols, j + k), puts("bad " #k), exit(k);
  if (rows < 0) {
    CHECK(1) CHECK(2) CHECK(3) CHECK(4) CHECK(5) CHECK(6) abort();
  }
  int total = 0;
  for (long i = 0; i < rows; i++)
    total += cells[i * cols + j];
  if (j > 0)
    total -= *first;
  *out = total;
}

KERNEL void kernel(const int *cells, long rows, long cols, int *out) {
  out[0] = 0;
  for (long j = 0; j < cols; j++)
    column(cells, rows, cols, j, out, out + j);
}

int main(void) {
  volatile long side = N;
  fill();
  kernel(*a, side, side, c);
  report(0);
}
