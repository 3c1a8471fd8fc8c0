// A letter picks a row of a table, also if it is above 127 or the nest overwrites it; expect: interchanged
// flags: -ffp-contract=off -fno-strict-aliasing
// by default: kernel reordered
#include "support.h"

enum { STATES = 64 };

KERNEL void kernel(long states, float *next, const float *last, float **moves, float **odds, const uint8_t *letter) {
  for (long k = 0; k < states; k++) {
    next[k] = 0;
    for (long m = 0; m < states; m++)
      next[k] += last[m] * moves[m][k];
    next[k] *= odds[*letter][k];
  }
}

int main(void) {
  static float cells[256 + STATES][STATES], *rows[256 + STATES], next[STATES];
  for (int n = 0; n < (256 + STATES) * STATES; n++)
    cells[n / STATES][n % STATES] = n * 31 % 101 / 7.0f, rows[n / STATES] = cells[n / STATES];
  static uint8_t letters[] = {0, 127, 128, 255};
  for (volatile int at = 0; at < 5; at++) {
    kernel(STATES - at % 2, next, cells[7], rows + 256, rows, at < 4 ? letters + at : (uint8_t *)next + 41);
    double total = 0;
    for (int k = 0; k < STATES; k++)
      total += next[k] * (k + 1.0);
    printf("%a\n", total);
  }
}
