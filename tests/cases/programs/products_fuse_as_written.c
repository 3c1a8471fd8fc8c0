// The new order brings products and sums together that were apart, and parts others; expect: interchanged
// when forced: kernel_ reordered
// flags: -O2 -march=x86-64-v3 -ffp-contract=fast
#include <stdint.h>
#include <stdio.h>
#include <string.h>

enum { N = 96 };
double a[N][N], b[N][N], c[N][N], w[N];

#define KERNEL(name, ahead, statement)                                                                                 \
  __attribute__((noinline)) void kernel_##name(int n, double x) {                                                      \
    for (int j = 0; j < n; j++) {                                                                                      \
      ahead;                                                                                                           \
      for (int i = 0; i < n; i++) {                                                                                    \
        statement;                                                                                                     \
      }                                                                                                                \
    }                                                                                                                  \
  }

KERNEL(first_stays, , a[i][j] = w[i] * x + b[i][j] * a[i][j])
KERNEL(second_stays, , a[i][j] = b[i][j] * a[i][j] + w[i] * x)
KERNEL(difference, , a[i][j] = w[i] * x - b[i][j] * a[i][j])
KERNEL(three, , a[i][j] = w[i] * x + b[i][j] * a[i][j] - c[i][j] * x)
KERNEL(ahead, double p = w[j] * x, a[i][j] += p)
KERNEL(ahead_and_inside, double p = w[j] * x, a[i][j] = p + a[i][j] * b[i][j])
KERNEL(used_twice, , double p = b[i][j] * x; a[i][j] += p; c[i][j] = p)
KERNEL(under_condition, , if (b[i][j] < 0.001) a[i][j] = w[i] * x + b[i][j] * a[i][j])
KERNEL(around_a_division, , if (b[i][j] < 0.001) a[i][j] = b[i][j] * x + c[i % (n - 90)][j])
KERNEL(chosen, , double p = a[i][j]; a[i][j] = p != 0 ? (p * x + 1) / p : 0)

int main(void) {
  void (*const volatile kernels[])(int, double) = {kernel_first_stays, kernel_second_stays, kernel_difference,
      kernel_three, kernel_ahead, kernel_ahead_and_inside, kernel_used_twice, kernel_under_condition, kernel_chosen,
      kernel_around_a_division};
  for (unsigned at = 0; at < sizeof kernels / sizeof *kernels; at++) {
    for (int n = 0; n < N * N; n++)
      a[n / N][n % N] = 1.0 / (n + 1), b[n / N][n % N] = 1.0 / (n + 7), c[n / N][n % N] = 1.0 / (n + 3), w[n % N] = 1.0 / (n + 5);
    kernels[at](N - 1, 0.3);
    uint64_t digest = 0, bits;
    for (int n = 0; n < N * N; n++)
      memcpy(&bits, &a[n / N][n % N], sizeof bits), digest = digest * 31 + bits;
    printf("%u: %016llx\n", at, (unsigned long long)digest);
  }
}
