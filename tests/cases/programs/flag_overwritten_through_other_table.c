// A store through one table ends the nest before it runs off another; expect: same-output
#include "support.h"

KERNEL void kernel(int (*out)[N], int **from, int **seen, const int *failed, long m, long n, long h) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < m; i++) {
      if (*failed > 0)
        stop(i);
      out[i][j] += from[i][j];
      if (i < h)
        seen[i][j] += 1;
    }
}
int sums[N][N];
int main(void) {
  int **from = at_page_end(60 * sizeof *from), *seen[100];
  for (int i = 0; i < 60; i++)
    from[i] = a[i];
  for (int i = 0; i < 100; i++)
    seen[i] = b[i];
  kernel(sums, from, seen, &b[5][0], 100, N, 80);
}
