// Factors that cannot be computed again wait in a buffer for their block of a product; expect: interchanged
// by default: kernel_ packed, kernel_ reordered
#include "support.h"

#define PARAMETERS int rows, int terms, int columns, const double *x, const double *y, double *out

KERNEL void kernel_quotient(PARAMETERS) {
  for (int i = 0; i < rows; i++)
    for (int k = 0; k < terms; k++) {
      double factor = x[i * terms + k] / (3 + x[i]);
      for (int j = 0; j < columns; j++)
        out[i * columns + j] += factor * y[k * columns + j];
    }
}

// Complex numbers as pairs, with a scale that turns each factor.
KERNEL void kernel_pairs(PARAMETERS) {
  for (long i = 0; i < rows; i++)
    for (long k = 0; k < terms; k++) {
      const double *own = &x[2 * (i * terms + k)];
      double re = 0.8 * own[0] - 0.6 * own[1], im = 0.8 * own[1] + 0.6 * own[0];
      re /= 1.1, im /= 1.1;
      for (long j = 0; j < columns; j++) {
        double other_re = y[2 * (k * columns + j)], other_im = y[2 * (k * columns + j) + 1];
        out[2 * (i * columns + j)] += re * other_re - im * other_im;
        out[2 * (i * columns + j) + 1] += re * other_im + im * other_re;
      }
    }
}

// Each factor needs the terms before it.
KERNEL void factor_from_a_result(PARAMETERS) {
  for (int i = 0; i < rows; i++)
    for (int k = 0; k < terms; k++) {
      double factor = x[i * terms + k] / (3 + out[i * columns]);
      for (int j = 0; j < columns; j++)
        out[i * columns + j] += factor * y[k * columns + j];
    }
}

enum { MOST = 2 * 300 * 300 };
double x[MOST], y[MOST], out[MOST];

int main(void) {
  static void (*const all[])(PARAMETERS) = {kernel_quotient, kernel_pairs, factor_from_a_result};
  static const int sizes[][3] = {{1, 1, 1}, {9, 5, 25}, {251, 263, 49}, {47, 130, 257}};
  for (int size = 0; size < 4; size++)
    for (int which = 0; which < 3; which++) {
      for (int at = 0; at < MOST; at++)
        x[at] = at % 89 / 13.0, y[at] = at % 83 / 17.0, out[at] = at % 7;
      all[which](sizes[size][0], sizes[size][1], sizes[size][2], x, y, out);
      uint64_t digest = 0, bits;
      for (int at = 0; at < MOST; at++)
        memcpy(&bits, &out[at], sizeof bits), digest = (digest ^ bits ^ digest >> 29) * 0x100000001b3u;
      printf("%d %d %016llx\n", size, which, (unsigned long long)digest);
    }
}
