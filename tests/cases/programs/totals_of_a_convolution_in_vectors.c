// Each lane of a tile keeps a total over two loops, and the last vector of a row is cut; expect: interchanged
// when forced: kernel jammed, kernel reordered
#include "support.h"

#define FILTER(name, type, start, update)                                                                              \
  KERNEL void name(int rows, int cols, int taps, int *restrict out, const uint8_t *picture, const int *weights) {      \
    for (int y = 0; y < rows; y++)                                                                                     \
      for (int x = 0; x < cols; x++) {                                                                                 \
        type total = start;                                                                                            \
        for (int dy = 0; dy < taps; dy++)                                                                              \
          for (int dx = 0; dx < taps; dx++) {                                                                          \
            int term = picture[(y + dy) * (cols + taps - 1) + x + dx] * weights[dy * taps + dx];                       \
            total = update;                                                                                            \
          }                                                                                                            \
        out[y * N + x] = total;                                                                                        \
      }                                                                                                                \
  }

FILTER(kernel_sum, int, 7, total + term)
FILTER(kernel_peak, int, INT_MIN, term > total ? term : total)
FILTER(kernel_parity, unsigned, 0, total ^ term)

int main(void) {
  void (*const filters[])(int, int, int, int *, const uint8_t *, const int *) = {kernel_sum, kernel_peak, kernel_parity};
  for (volatile int cols = 125; cols < 132; cols++)
    for (int at = 0; at < 3; at++) {
      int rows = 100, taps = 2 + cols % 4, weights[25];
      size_t bytes = (rows + taps - 1) * (cols + taps - 1);
      uint8_t *picture = at_page_end(bytes);
      fill();
      for (size_t n = 0; n < bytes; n++)
        picture[n] = b[n / N][n % N];
      for (int n = 0; n < 25; n++)
        weights[n] = a[0][n] - 512;
      filters[at](rows, cols, taps, a[0], picture, weights);
      report(cols);
    }
}
