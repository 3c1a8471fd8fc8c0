// No column is chosen, so nothing counts through its 16 million rows; expect: same-output
// flags: -O2
#include <stdio.h>
#include <unistd.h>

enum { COLS = 4096 };

__attribute__((noinline)) void kernel(int rows, const int *restrict chosen, const unsigned *restrict weights,
                                      unsigned (*restrict a)[COLS]) {
  for (int j = 0; j < COLS; j++)
    if (chosen[j])
      for (int i = 0; i < rows; i++)
        for (int k = 0; k < 1 + (rows >> 30); k++)
          a[i][j] = a[i][j] * 3 + weights[k];
}

int main(void) {
  static int chosen[COLS];
  static unsigned a[4][COLS], weights[4];
  volatile int rows = 16000000;
  alarm(5);
  kernel(rows, chosen, weights, a);
  printf("%u\n", a[3][7]);
}
