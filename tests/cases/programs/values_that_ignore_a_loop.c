// Tables and hoisted calls leave the same results and the same errno, also with no rows; expect: interchanged
// flags: -ffp-contract=off
// by default: kernel_ packed, kernel_ reordered, single_ widened
#include "support.h"

enum { MOST = 140000 };
double cells[MOST], widths[MOST];

KERNEL void kernel_window(int rows, int cols, double *x) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < cols; j++)
      x[i * cols + j] *= 0.5 - 0.5 * cos(6.25 * j / cols);
}

// Each call of the first kind ignores one loop, and each of the second the other.
KERNEL void kernel_wave(int rows, int cols, double *x, double step) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < cols; j++)
      x[i * cols + j] += asin(step * i) * acos(step * j);
}

// A logarithm fails in two ways, and the last failure counts.
KERNEL void kernel_likelihood(int rows, int cols, const double *x, const double *width, double *out) {
  for (int i = 0; i < rows; i++) {
    double sum = 0;
    for (int j = 0; j < cols; j++)
      sum += log(width[j]) - x[i * cols + j] / width[j];
    out[i] = sum;
  }
}

// The total takes its terms in order, so one table must hold a whole row.
KERNEL double kernel_total(int rows, int cols, const double *x) {
  double sum = 0;
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < cols; j++)
      sum += x[i * cols + j] * sin(0.01 * j);
  return sum;
}

// From `first` on, the column that is read may be among those that are written.
KERNEL void kernel_column(int n, int k, int first, double *x) {
  for (int i = 0; i < n; i++)
    for (int j = first; j < n; j++)
      x[i * n + j] -= x[j * n + k] / 64;
}

KERNEL void single_scale(int n, double *x, double angle) {
  for (int i = 0; i < n; i++)
    x[i] *= acos(angle);
}

static void show(double extra) {
  int code = errno;
  uint64_t digest = 0, bits;
  for (int at = 0; at < MOST; at++) {
    memcpy(&bits, &cells[at], sizeof bits);
    digest = digest * 1099511628211u + (isnan(cells[at]) ? 1 : bits);
    cells[at] = at * 7 % 103 / 16.0;
  }
  printf("%016llx %a %d\n", (unsigned long long)digest, extra, code);
  errno = 0;
}

int main(void) {
  static volatile int shapes[][2] = {{40, 300}, {0, 300}, {40, 0}, {1, 1}, {9, 1500}, {2, 65536}, {2, 65537}, {700, 9}};
  show(0);
  for (int at = 0; at < 8; at++) {
    int rows = shapes[at][0], cols = shapes[at][1];
    kernel_window(rows, cols, cells);
    show(0);
    kernel_wave(rows, cols, cells, at % 2 ? 0.01 : 0.0001);
    show(0);
    for (int j = 0; j < cols; j++)
      widths[j] = j == 5 ? -(at & 1) : j == 7 ? (at & 1) - 1 : 1 + j % 5;
    kernel_likelihood(rows, cols, cells, widths, cells + MOST - rows);
    show(0);
    show(kernel_total(rows, cols, cells));
    single_scale(rows, cells, at % 2 ? 2 : 0.5);
    show(0);
  }
  static volatile int columns[][3] = {{200, 3, 4}, {200, 3, 3}, {200, 150, 0}, {200, 0, 1}};
  for (int at = 0; at < 4; at++) {
    kernel_column(columns[at][0], columns[at][1], columns[at][2], cells);
    show(0);
  }
}
