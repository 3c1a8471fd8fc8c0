// Fused sweeps keep each row's order, whatever they reach and however the steps end; expect: same-output
// when forced: kernel_there_and_back reordered, kernel_with_edges reordered, kernel_periodic reordered
#include "support.h"

enum { ROWS = 411, COLS = 403 };
double one[ROWS * COLS], two[ROWS * COLS], three[ROWS * COLS], edge[32];
#define AT(grid, i, j) grid[(i) * cols + (j)]

KERNEL void kernel_there_and_back(long steps, long rows, long cols, double *u, double *v) {
  for (long t = 0; t < steps; t++) {
    for (long i = 2; i < rows - 2; i++)
      for (long j = 1; j < cols - 1; j++)
        AT(v, i, j) = 0.2 * (AT(u, i - 2, j) + AT(u, i, j - 1) + AT(u, i, j + 1) + AT(u, i + 2, j));
    for (long i = 1; i < rows - 1; i++)
      for (long j = 1; j < cols - 1; j++)
        AT(u, i, j) = 0.4 * (AT(v, i - 1, j) + AT(v, i, j) + AT(v, i + 1, j + 1));
  }
}

KERNEL void kernel_with_edges(long steps, long rows, long cols, double *u, double *v, double *w) {
  for (long t = 0; t < steps; t++) {
    for (long j = 0; j < cols; j++)
      AT(v, 0, j) = edge[t];
    for (long i = 1; i < rows; i++)
      for (long j = 0; j < cols; j++)
        AT(v, i, j) -= 0.5 * (AT(u, i, j) - AT(u, i - 1, j));
    for (long i = 0; i < rows - 1; i++)
      for (long j = 0; j < cols; j++)
        AT(u, i, j) -= 0.7 * (AT(v, i + 1, j) - AT(v, i, j) + AT(w, i, j));
  }
}

// Each step ends by carrying the last row round to the first, so no step can start before the last has ended.
KERNEL void kernel_periodic(long steps, long rows, long cols, double *u, double *v) {
  for (long t = 0; t < steps; t++) {
    for (long i = 1; i < rows - 1; i++)
      for (long j = 0; j < cols; j++)
        AT(v, i, j) = 0.5 * (AT(u, i - 1, j) + AT(u, i + 1, j));
    for (long i = 1; i < rows - 1; i++)
      for (long j = 0; j < cols; j++)
        AT(u, i, j) = 0.5 * (AT(v, i - 1, j) + AT(v, i + 1, j));
    for (long j = 0; j < cols; j++)
      AT(u, 0, j) = AT(u, rows - 2, j) + 1;
  }
}

static void show(void) {
  uint64_t digest = 0, bits[2];
  for (int at = 0; at < ROWS * COLS; at++) {
    memcpy(&bits[0], &one[at], 8);
    memcpy(&bits[1], &two[at], 8);
    digest = (digest ^ bits[0] ^ bits[1] >> 1) * 0x100000001b3u + (digest >> 40);
  }
  printf("%016llx\n", (unsigned long long)digest);
}

int main(void) {
  fill();
  for (int at = 0; at < ROWS * COLS; at++)
    one[at] = a[at % N][at / N % N], two[at] = b[at % N][at / N % N], three[at] = edge[at % 32] = at % 7;
  volatile long rows = ROWS, cols = COLS;
  for (volatile long steps = 1; steps < 20; steps += 8) {
    kernel_there_and_back(steps, rows, cols, one, two);
    kernel_with_edges(steps, rows, cols, one, two, three);
    kernel_periodic(steps, rows, cols, one, two);
    show();
  }
  kernel_there_and_back(3, rows, cols, one, one);
  kernel_with_edges(3, rows, cols, one, two, one);
  show();
}
