// With a constant number of channels, work could leave a branch on counters; expect: same-output
// flags: -ffp-contract=off
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { COLS = 300, ROWS = 100, ALL = 4 * ROWS * COLS };
unsigned char src[ALL];
float dst[ALL];
#define KERNEL(name, work)                                                                                             \
  __attribute__((noinline)) void name(int rows, int cols, int ch, int taps, float g, int lo) {                         \
    for (int y = 0; y < rows; y++)                                                                                     \
      for (int x = 0; x < cols - taps; x++) {                                                                          \
        float s[5] = {0};                                                                                              \
        for (int t = 0; t < taps; t++)                                                                                 \
          for (int c = 0; c < ch; c++)                                                                                 \
            s[c] += src[(y * cols + x + t) * ch + c] * 0.3f;                                                           \
        work;                                                                                                          \
        for (int c = 0; c < ch; c++)                                                                                   \
          dst[(y * cols + x) * ch + c] = s[c];                                                                         \
      }                                                                                                                \
  }
#define EACH for (int c = 0; c < ch; c++)
KERNEL(divide, if (x * y) EACH s[c] /= x * y)
KERNEL(scale, if (x * x == lo) EACH s[c] *= g)
KERNEL(empty, EACH for (int q = 0; q < lo; q++) s[c] += g * c)
volatile float g = INFINITY;
volatile int lo = -1;
#define RUN(k)                                                                                                         \
  feclearexcept(FE_ALL_EXCEPT), k(ROWS, COLS, ch, 4, g, lo),                                                           \
      printf(#k " ch=%d flags=%x\n", ch, fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW))
int main(void) {
  memset(src + 1000, 7, ALL - 1000);
  for (volatile int ch = 1; ch <= 4; ch++)
    RUN(divide), RUN(scale), RUN(empty);
}
