// A load from a work array counts for its span, though only an `if` uses it; expect: same-output
// flags: -O2 -mavx2
#include <stdio.h>

enum { MOST = 8192, COLS = 256 };
unsigned a[4 * COLS], out[COLS];

__attribute__((noinline)) void kernel(int rows, int cols, const unsigned *restrict a, unsigned *restrict out) {
  unsigned work[MOST] = {0};
  for (int j = 0; j < cols; j++) {
    for (int i = 0; i < rows; i++)
      work[i] = a[i * cols + j] / 3;
    unsigned sum = 0;
    for (int i = 0; i < MOST; i++) {
      unsigned x = work[i];
      if (i < rows) {
        if (x & 1)
          x ^= x >> 7, x += x << 3, x ^= x >> 5, x += x >> 9, x ^= x << 2;
        else
          x += x >> 6, x ^= x << 4, x -= x >> 3, x ^= x >> 11, x |= x << 9;
        sum += x;
      }
    }
    out[j] = sum;
  }
}

int main(void) {
  volatile int rows = 2, cols = COLS;
  for (int k = 0; k < 4 * COLS; k++)
    a[k] = k % 13;
  kernel(rows, cols, a, out);
  printf("%u\n", out[100]);
}
