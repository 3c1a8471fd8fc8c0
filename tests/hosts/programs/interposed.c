// With -DLIBRARY this is a shared library, and without it a program that has its own `column`.
#ifdef LIBRARY
__attribute__((noinline)) double column(const double *a, long n) {
  double sum = 0;
  for (long i = 0; i < n; i++)
    sum += a[i * n];
  return sum;
}

void columns(double *restrict out, const double *a, long n) {
  for (long j = 0; j < n; j++)
    out[j] = column(a + j, n);
}
#else
#include <stdio.h>

void columns(double *out, const double *a, long n);
double column(const double *a, long n) { return 42; }
double a[512 * 512], out[512];

int main(void) {
  columns(out, a, 512);
  printf("%g\n", out[0]);
}
#endif
