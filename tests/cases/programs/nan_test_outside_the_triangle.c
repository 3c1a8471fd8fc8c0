// Every product is tested for NaN, and only those of a triangle are added. expect: same-output
// when forced: kernel reordered, kernel original
#include <math.h>
#include <stdio.h>

static int reports;
double weights[100];

__attribute__((noinline, cold)) static void report(void) { reports++; }

__attribute__((noinline)) void kernel(long n, const double *restrict a, const double *restrict b, double *restrict c) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) {
      double sum = 0;
      for (long k = 0; k < n; k++) {
        const double product = a[i * n + k] * b[k * n + j];
        if (isnan(product))
          report();
        if (k <= i)
          sum += product * weights[k];
      }
      c[i * n + j] = sum;
    }
}

int main(int argc, char **argv) {
  static double a[10000], b[10000], c[10000];
  for (int at = 0; at < 10000; at++)
    a[at] = at % 7, b[at] = at % 5, weights[at % 100] = at % 3;
  for (int round = 0; round < 2; round++) {
    kernel(99 + argc, a, b, c);
    printf("%d %g\n", reports, c[9998]);
    a[99] = NAN;
  }
}
