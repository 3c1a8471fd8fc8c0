// A product that skips zero factors is packed only where it has none, wherever a single one lies; expect: interchanged
// when forced: kernel_ packed, kernel_ reordered
// by default: kernel_ packed, kernel_ reordered
#include "support.h"
#include <xmmintrin.h>

#define PRODUCT(T)                                                                                                     \
  for (int i = 0; i < n; i++)                                                                                          \
    for (int k = 0; k < n; k++)                                                                                        \
      if (factors[i * n + k] != 0) {                                                                                   \
        T factor = 1.5f * factors[i * n + k];                                                                          \
        for (int j = 0; j < n; j++)                                                                                    \
          out[i * n + j] += factor * rows[k * n + j];                                                                  \
      }

KERNEL void kernel_doubles(int n, const double *factors, const double *rows, double *out) { PRODUCT(double) }
KERNEL void kernel_floats(int n, const float *factors, const float *rows, float *out) { PRODUCT(float) }

// Only the factors of a triangle count.
KERNEL void kernel_triangle(int n, const double *factors, const double *rows, double *out) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k <= i; k++)
      if (factors[i * n + k] != 0) {
        double factor = factors[i * n + k];
        for (int j = 0; j < n; j++)
          out[i * n + j] += factor * rows[k * n + j];
      }
}

// Each factor is overwritten, but only behind its test.
KERNEL void kernel_in_place(int n, const double *rows, double *factors) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      if (factors[i * n + k] != 0) {
        double factor = 1.5 * factors[i * n + k];
        for (int j = 0; j < k; j++)
          factors[i * n + j] += factor * rows[k * n + j];
        factors[i * n + k] = factor * rows[k * n + k];
      }
}

// The factors are all ones at first, and each row makes zeros of those of the next.
KERNEL void clears_its_factors(int n, double *factors, const double *rows) {
  for (int i = 0; i < n - 1; i++)
    for (int k = 0; k < n; k++)
      if (factors[i * n + k] != 0) {
        double factor = factors[i * n + k];
        for (int j = 0; j < n; j++)
          factors[(i + 1) * n + j] -= factor * rows[k * n + j];
      }
}

// The same within a row.
KERNEL void clears_later_factors(int n, double *factors, const double *rows) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      if (factors[i * n + k] != 0) {
        double factor = factors[i * n + k];
        for (int j = k + 1; j < n; j++)
          factors[i * n + j] -= factor * rows[k * n + j];
      }
}

KERNEL void clears_its_row_first(int n, double *factors, const double *rows, double *out) {
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < n; k++)
      factors[i * n + k] -= rows[k];
    for (int k = 0; k < n; k++)
      if (factors[i * n + k] != 0) {
        double factor = factors[i * n + k];
        for (int j = 0; j < n; j++)
          out[i * n + j] += factor * rows[k * n + j];
      }
  }
}

double wide[3][N * N / 2];
float narrow[3][N * N / 2];

// The row that the odd factor scales is infinite, so a term too many makes a NaN.
static void prepare(int n, int place, double odd, float odd_float) {
  for (int at = 0; at < n * n; at++) {
    wide[0][at] = narrow[0][at] = (a[at / n][at % n] - 500.5f) / 64;
    wide[1][at] = narrow[1][at] = at / n == place % n && odd != 1 ? INFINITY : at % 37 / 8.0f;
    wide[2][at] = narrow[2][at] = 0;
  }
  wide[0][place] = odd, narrow[0][place] = odd_float;
}

static void show(int n, const void *from, size_t bytes) {
  memcpy(b, from, n * n * bytes);
  report(n);
}

int main(void) {
  static volatile int sizes[] = {1, 7, 101};
  static const double odd[] = {1, 0, -0.0, 1e-310, 1e-310};
  static const float odd_float[] = {1, 0, -0.0f, 1e-40f, 1e-40f};
  unsigned usual = _mm_getcsr(), denormals_are_zero = 0x40;
  fill();
  for (int at = 0; at < 3; at++) {
    int n = sizes[at], places[] = {0, n - 1, n * n / 2, n * n - n, n * n - 1};
    for (int kind = 0; kind < 5; kind++)
      for (int place = 0; place < 5; place++) {
        prepare(n, places[place], odd[kind], odd_float[kind]);
        _mm_setcsr(kind == 4 ? usual | denormals_are_zero : usual);
        kernel_doubles(n, wide[0], wide[1], wide[2]);
        kernel_floats(n, narrow[0], narrow[1], narrow[2]);
        kernel_triangle(n, wide[0], wide[1], wide[2]);
        kernel_in_place(n, wide[1], wide[0]);
        _mm_setcsr(usual);
        show(n, wide[0], sizeof(double));
        show(n, wide[2], sizeof(double));
        show(n, narrow[2], sizeof(float));
      }
    for (int which = 0; which < 3; which++) {
      for (int k = 0; k < n * n; k++)
        wide[0][k] = 1, wide[1][k] = k < n ? 1 : which ? INFINITY : 0, wide[2][k] = 0;
      if (which == 0)
        clears_its_factors(n, wide[0], wide[1]);
      else if (which == 1)
        clears_later_factors(n, wide[0], wide[1]);
      else
        clears_its_row_first(n, wide[0], wide[1], wide[2]);
      show(n, wide[which == 2 ? 2 : 0], sizeof(double));
    }
  }
}
