// A row that the nest loads only while a flag holds is not loaded by the guard; expect: interchanged
// when forced: kernel reordered
#include "support.h"

double factors[N][N], x[N];

KERNEL int kernel(long n, const double *restrict factors, double *const *checked, double *restrict x) {
  int agrees = 1;
  for (long i = 0; i < n; i++) {
    double sum = 0;
    for (long k = 0; k < i; k++)
      sum += factors[i * N + k] * x[k];
    x[i] = 1 - sum;
    agrees = agrees && checked[i][0] > 0;
  }
  return agrees;
}

int main(void) {
  volatile long n = N;
  static double one = 1, zero = 0;
  double **checked = at_page_end(2 * sizeof *checked);
  checked[0] = &one, checked[1] = &zero;
  for (int at = 0; at < N * N; at++)
    factors[at / N][at % N] = 1.0 / (1000 + at % 37);
  int agrees = kernel(n, factors[0], checked, x);
  printf("%d %a\n", agrees, x[N - 1]);
}
