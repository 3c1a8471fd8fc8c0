// Products of their own results, at sizes that cut the blocks anywhere; expect: interchanged
// when forced: kernel_ reordered
// flags: -fno-math-errno
#include "support.h"

double m[N * N], x[N * N];

KERNEL void kernel_substitute(int n, int sides, const double *lower, double *x) {
  for (int i = 0; i < n; i++) {
    for (int k = 0; k < i; k++)
      for (int j = 0; j < sides; j++)
        x[i * sides + j] -= lower[i * n + k] * x[k * sides + j];
    for (int j = 0; j < sides; j++)
      x[i * sides + j] /= lower[i * n + i];
  }
}

KERNEL void kernel_eliminate(int n, double *m) {
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      double factor = m[i * n + k] /= m[k * n + k];
      for (int j = k + 1; j < n; j++)
        m[i * n + j] -= factor * m[k * n + j];
    }
}

KERNEL void kernel_root(int n, double *m) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      double rest = m[i * n + j];
      for (int k = 0; k < j; k++)
        rest -= m[i * n + k] * m[j * n + k];
      m[i * n + j] = rest / m[j * n + j];
    }
    double rest = m[i * n + i];
    for (int k = 0; k < i; k++)
      rest -= m[i * n + k] * m[i * n + k];
    m[i * n + i] = sqrt(rest);
  }
}

KERNEL void kernel_two_triangles(int n, double *m) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < i; j++) {
      double rest = m[i * n + j];
      for (int k = 0; k < j; k++)
        rest -= m[i * n + k] * m[k * n + j];
      m[i * n + j] = rest / m[j * n + j];
    }
    for (int j = i; j < n; j++) {
      double rest = m[i * n + j];
      for (int k = 0; k < i; k++)
        rest -= m[i * n + k] * m[k * n + j];
      m[i * n + j] = rest;
    }
  }
}

// Each term comes from the next column, which no block has finished.
KERNEL void looks_ahead(int n, double *m) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < i; k++)
      for (int j = 0; j < n - 1; j++)
        m[i * n + j] -= 1e-6 * m[i * n + k] * m[k * n + j + 1];
}

static double *fresh(int n, double *to) {
  for (int at = 0; at < n * n; at++)
    to[at] = at / n == at % n ? 2000.0 * n : a[at / n][at % n];
  return to;
}

static void show(int n, const double *from) {
  memcpy(b, from, n * n * sizeof *from);
  report(n);
}

int main(void) {
  static volatile int sizes[] = {1, 2, 47, 48, 49, 97, 145, 181};
  for (int at = 0; at < 8; at++) {
    int n = sizes[at];
    fill();
    kernel_substitute(n, n - n / 8, fresh(n, m), fresh(n, x));
    show(n, x);
    kernel_eliminate(n, fresh(n, m));
    show(n, m);
    kernel_root(n, fresh(n, m));
    show(n, m);
    kernel_two_triangles(n, fresh(n, m));
    show(n, m);
    looks_ahead(n, fresh(n, m));
    show(n, m);
  }
}
