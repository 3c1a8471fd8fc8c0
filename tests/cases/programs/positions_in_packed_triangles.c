// The rows of packed triangles, by a cursor, a formula and a pointer; expect: interchanged
// by default: kernel reordered, by_formula reordered, upper_by_pointer reordered
#include <stdio.h>

enum { SIDE = 600 };
static double packed[SIDE * (SIDE + 1) / 2], x[SIDE], y[SIDE];

__attribute__((noinline)) long kernel(const double *a, const double *x, double *y, int n) {
  int k = 0;
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = 0; j <= i; j++)
      sum += a[k++] * x[j];
    y[i] = sum;
  }
  return k;
}

__attribute__((noinline)) long by_formula(const double *a, const double *x, double *y, int n) {
  for (int i = 0; i < n; i++) {
    const double *row = a + i * (i + 1) / 2;
    double sum = 0;
    for (int j = 0; j <= i; j++)
      sum += row[j] * x[j];
    y[i] = sum;
  }
  return 0;
}

__attribute__((noinline)) long upper_by_pointer(const double *a, const double *x, double *y, int n) {
  for (int i = 0; i < n; i++) {
    double sum = 0;
    for (int j = i; j < n; j++)
      sum += *a++ * x[j];
    y[i] = sum;
  }
  return a - packed;
}

int main(void) {
  long (*volatile products[])(const double *, const double *, double *, int) = {kernel, by_formula, upper_by_pointer};
  const int sides[] = {0, 1, 5, 129, 257, SIDE};
  for (int i = 0; i < SIDE * (SIDE + 1) / 2; i++)
    packed[i] = (i * 31 % 101 - 50) / 1e4;
  for (int run = 0; run < 3 * 6 * 2; run++) {
    for (int i = 0; i < SIDE; i++)
      x[i] = i % 13 - 5.1;
    // Every other run is in place.
    long end = products[run % 3](packed, x, run / 3 % 2 ? x : y, sides[run / 6]);
    double digest = 0;
    for (int i = 0; i < SIDE; i++)
      digest = digest * 0.99 + x[i] + y[i];
    printf("%ld %a\n", end, digest);
  }
}
