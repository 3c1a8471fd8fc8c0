// Columns with a flag each take another way if all, most or few are set, and with a stride of one; expect: interchanged
// flags: -ffp-contract=off
// by default: kernel reordered
#include "support.h"

enum { ROWS = 300, COLS = 500 };
double matrix[2 * ROWS * COLS];

KERNEL void kernel(long rows, long cols, double *m, long down, long across, const double *u, const double *w) {
  for (long j = 0; j < cols; j++) {
    double sum = 0;
    for (long i = 0; i < rows; i++)
      sum += m[i * down + j * across] * u[i];
    if (sum != 0)
      for (long i = 0; i < rows; i++)
        m[i * down + j * across] -= sum * w[i];
  }
}

int main(void) {
  static double u[ROWS];
  double *w = at_page_end(sizeof u);
  for (int i = 0; i < ROWS; i++)
    u[i] = 1 + i % 3, w[i] = i / 1024.0;
  const int tenths[] = {10, 9, 5, 1, 0};
  for (volatile long across = 1; across <= 2; across++)
    for (int at = 0; at < 5; at++) {
      // A skipped column keeps the signs of its zeros. Where all are skipped, `w` cannot be read.
      for (int n = 0; n < 2 * ROWS * COLS; n++)
        matrix[n] = n / across % COLS % 10 < tenths[at] ? 1 + n % 7 : -0.0;
      kernel(ROWS + 0 * across, COLS - across + 1, matrix, COLS * across, across, u, tenths[at] ? w : w + ROWS);
      uint64_t digest = 0, bits;
      for (int n = 0; n < 2 * ROWS * COLS; n++)
        memcpy(&bits, matrix + n, 8), digest = (digest ^ bits ^ bits >> 40) * 0x100000001b3u;
      printf("%016llx\n", (unsigned long long)digest);
    }
}
