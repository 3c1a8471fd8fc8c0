// A resampler reads pictures that overlap, and a rare call sees all before it; expect: same-output
#include "support.h"

enum { ROWS = 520, COLS = 1050 };
float memory[3 * ROWS * COLS];

KERNEL static void look(void) {
  uint32_t digest = 0, bits;
  for (int n = 0; n < 3 * ROWS * COLS; n++) {
    memcpy(&bits, &memory[n], sizeof bits);
    digest = digest * 31 + bits;
  }
  printf("%08x\n", digest);
}

KERNEL void kernel(long rows, long cols, const float *from, float *out, long watched) {
  float weights[8];
  for (long j = 0; j < cols; j++) {
    long count = 1 + (long)(j * 0.37f) % 7, first = j * 0.9f;
    for (long tap = 0; tap < count; tap++)
      weights[tap] = 1.0f / (8 + tap + j);
    if (j % 128 == watched)
      look();
    for (long i = 0; i < rows; i++) {
      float sum = 1;
      for (long tap = 0; tap < count; tap++)
        sum += weights[tap] * from[i * cols + first + tap];
      out[i * cols + j] = sum;
    }
  }
}

int main(void) {
  volatile long rows = ROWS, cols = COLS;
  long distances[] = {ROWS * COLS, 0, 1, COLS, -COLS, (ROWS - 1) * COLS + 100};
  for (int at = 0; at < 6; at++) {
    for (int n = 0; n < 3 * ROWS * COLS; n++)
      memory[n] = n * 7 % 1013;
    kernel(rows, cols, memory + COLS, memory + COLS + distances[at], at ? -1 : 77);
    look();
  }
}
