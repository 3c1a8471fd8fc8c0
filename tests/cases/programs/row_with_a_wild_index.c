// Only its type bounds an index into a row, and each row is made from the one above; expect: same-output
#include <stdio.h>

enum { ROWS = 100, COLS = 64, TAPS = 40 };
float cells[ROWS + 1][COLS], *rows[ROWS + 1];
int narrow[TAPS];
long wide[TAPS];

#define KERNEL(name, type, index)                                                                                      \
  __attribute__((noinline)) void name(long n, long cols, long taps, const type *keys, float **to, float **from) {      \
    for (long i = 0; i < n; i++)                                                                                       \
      for (long j = 0; j < cols; j++) {                                                                                \
        float sum = 0;                                                                                                 \
        for (long k = 0; k < taps; k++)                                                                                \
          sum += from[i][index];                                                                                       \
        to[i][j] = sum / (float)taps;                                                                                  \
      }                                                                                                                \
  }

KERNEL(by_narrow_key, int, keys[k] ^ j)
KERNEL(by_wide_key, long, keys[k] ^ j)
KERNEL(by_narrow_index, int, keys[k] ^ (int)j)

int main(void) {
  for (int k = 0; k < TAPS; k++)
    wide[k] = narrow[k] = k * 7 % COLS;
  for (int kernel = 0; kernel < 3; kernel++) {
    for (int i = 0; i <= ROWS; i++) {
      rows[i] = cells[i];
      for (int j = 0; j < COLS; j++)
        cells[i][j] = (float)((i * COLS + j) % 97);
    }
    volatile long n = ROWS, cols = COLS, taps = TAPS;
    if (kernel == 1)
      by_wide_key(n, cols, taps, wide, rows + 1, rows);
    else
      (kernel ? by_narrow_index : by_narrow_key)(n, cols, taps, narrow, rows + 1, rows);
    printf("%a %a\n", cells[2][0], cells[ROWS][COLS - 1]);
  }
}
