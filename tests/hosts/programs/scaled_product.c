// A product whose results are first cleared, scaled or left alone, as the argument says.
#include <stdio.h>
#include <stdlib.h>

__attribute__((noinline)) void scaled_product(int n, double beta, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++) {
    if (beta == 0)
      for (int j = 0; j < n; j++)
        c[i * n + j] = 0;
    else if (beta != 1)
      for (int j = 0; j < n; j++)
        c[i * n + j] *= beta;
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
  }
}

int main(int argc, char **argv) {
  enum { N = 131 };
  static double a[N * N], b[N * N], c[N * N];
  for (int at = 0; at < N * N; at++)
    a[at] = (at % 97 - 40) / 7.0, b[at] = (at % 89 - 50) / 7.0, c[at] = at % 5;
  scaled_product(N + argc - 2, atof(argv[1]), a, b, c);
  for (int at = 0; at < N * N; at += 7)
    printf("%a\n", c[at]);
}
