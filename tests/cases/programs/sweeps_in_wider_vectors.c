// Fused sweeps get AVX2 too, with the bits of the baseline; expect: interchanged
// by default: kernel processor, kernel reordered
#include "support.h"

enum { SIDE = 1500 };
double one[SIDE][SIDE], two[SIDE][SIDE];

KERNEL void kernel(int steps, int n) {
  for (int t = 0; t < steps; t++) {
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        two[i][j] = 0.3 * one[i][j] + 0.17 * (one[i - 1][j] + one[i][j - 1] + one[i][j + 1] + one[i + 1][j]);
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        one[i][j] = 0.3 * two[i][j] + 0.17 * (two[i - 1][j] + two[i][j - 1] + two[i][j + 1] + two[i + 1][j]);
  }
}

int main(void) {
  for (int i = 0; i < SIDE; i++)
    for (int j = 0; j < SIDE; j++)
      one[i][j] = i * j % 101 / 7.0;
  volatile int steps = 11, n = SIDE - 1;
  kernel(steps, n);
  for (int i = 0; i < SIDE; i += 7)
    printf("%a %a\n", one[i][i], two[i][SIDE - 1 - i]);
}
