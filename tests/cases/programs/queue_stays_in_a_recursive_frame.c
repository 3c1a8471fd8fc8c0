// A loop over columns that calls itself holds no more stack than as written; expect: same-output
// flags: -O2
#include <stdio.h>

enum { ROWS = 4, COLS = 8 };

__attribute__((noinline)) void kernel(long rows, long cols, const float *from, float *out, int depth) {
  for (long j = 0; j < cols; j++) {
    float weights[8];
    long count = 1 + (long)(j * 0.37f) % 3, first = j * 0.5f;
    if (j == 3 && depth > 0)
      kernel(rows, cols, from, out, depth - 1);
    for (long tap = 0; tap < count; tap++)
      weights[tap] = 1.0f / (8 + tap + j);
    for (long i = 0; i < rows; i++) {
      float sum = out[i * cols + j];
      for (long tap = 0; tap < count; tap++)
        sum += weights[tap] * from[i * cols + first + tap];
      out[i * cols + j] = sum;
    }
  }
}

int main(void) {
  static float from[ROWS * COLS], out[ROWS * COLS];
  volatile long rows = ROWS, cols = COLS;
  for (int n = 0; n < ROWS * COLS; n++)
    from[n] = n;
  kernel(rows, cols, from, out, 3000);
  printf("%g\n", out[ROWS * COLS - 1]);
}
