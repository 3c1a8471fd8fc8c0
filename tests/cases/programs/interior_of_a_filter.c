// The border of a row takes a loop, a call, another formula or a zero, also in rows that are all border; expect: interchanged
// flags: -ffp-contract=off
// by default: kernel_loop reordered, kernel_call reordered, kernel_modes reordered, kernel_odd reordered
// by default: kernel_zero reordered
#include <stdio.h>

enum { COLS = 200, ROWS = 12, MARGIN = 100, ALL = 2 * MARGIN + ROWS * COLS };
float in[ALL], out[ALL], weights[64];
unsigned calls;

static inline int reflected(int at, int n) {
  while (at < 0 || at >= n)
    at = at < 0 ? -at - 1 : 2 * n - 1 - at;
  return at;
}

// What it returns depends on the order of its calls.
__attribute__((noinline)) int counted(int at, int n) { return (int)((calls = calls * 31 + (unsigned)at) % (unsigned)n); }

static inline float by_mode(const float *row, int at, int n, int mode) {
  if (at < 0 || at >= n)
    switch (mode) {
    case 0:
      return 0;
    case 1:
      return row[(at % n + n) % n];
    default:
      return row[reflected(at, n)];
    }
  return row[at];
}

#define FILTER(name, sample)                                                                                           \
  __attribute__((noinline)) void name(int rows, int n, int r, const float *from, float *to) {                          \
    for (int y = 0; y < rows; y++)                                                                                     \
      for (int x = 0; x < n; x++) {                                                                                    \
        const float *row = from + y * n;                                                                               \
        float sum = 0;                                                                                                 \
        for (int t = 0; t <= 2 * r; t++) {                                                                             \
          int at = x + t - r;                                                                                          \
          sum += weights[t] * (sample);                                                                                \
        }                                                                                                              \
        to[y * n + x] = sum;                                                                                           \
      }                                                                                                                \
  }

FILTER(kernel_loop, row[reflected(at, n)])
FILTER(kernel_call, row[at < 0 || at >= n ? counted(at, n) : at])
FILTER(kernel_modes, by_mode(row, at, n, r % 3))
FILTER(kernel_odd, at < 0 ? 2 * row[0] - row[-at] : at >= n ? 2 * row[n - 1] - row[2 * n - 2 - at] : row[at])
FILTER(kernel_zero, at >= 0 && at < n ? row[at] : 0)

int main(void) {
  void (*const kernels[])(int, int, int, const float *, float *) = {kernel_loop, kernel_call, kernel_modes, kernel_odd,
                                                                    kernel_zero};
  static volatile int shapes[][2] = {{COLS, 7}, {COLS, 5}, {COLS, 6}, {COLS, 0}, {22, 7}, {21, 7}, {13, 30}, {1, 5}};
  for (int i = 0; i < 64; i++)
    weights[i] = (float)(i % 5 - 2) / 64;
  for (unsigned k = 0; k < sizeof kernels / sizeof *kernels; k++)
    for (unsigned s = 0; s < sizeof shapes / sizeof *shapes; s++)
      for (int in_place = 0; in_place < 2; in_place++) {
        for (int i = 0; i < ALL; i++)
          in[i] = (float)(i * 37 % 101), out[i] = (float)(i % 7);
        kernels[k](ROWS, shapes[s][0], shapes[s][1], (in_place ? out + 3 : in) + MARGIN, out + MARGIN);
        double digest = 0;
        for (int i = 0; i < ALL; i++)
          digest = digest * 0.9999 + out[i];
        printf("%u %u %a %x\n", k, s, digest, calls);
      }
}
