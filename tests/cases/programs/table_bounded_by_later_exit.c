// Only exits behind the inner loop would show that a condition always holds; expect: same-output
// when forced: kernel original
#include "support.h"

long sums[N][N], terms[N][N];
KERNEL void kernel(long (*out)[N], long **rows, const long *room, long h, long n) {
  for (long j = 0; j < n; j++) {
    for (long i = 0; i < n; i++) {
      out[i][j] *= 3;
      if (i < h)
        out[i][j] += rows[i][j];
    }
    if (*room < n)
      stop(1);
    if (*room > h)
      stop(2);
  }
}
int main(void) {
  long **rows = at_page_end(60 * sizeof *rows), room = 100;
  for (int i = 0; i < 60; i++)
    rows[i] = terms[i];
  volatile long n = 100, h = 60;
  kernel(sums, rows, &room, h, n);
}
