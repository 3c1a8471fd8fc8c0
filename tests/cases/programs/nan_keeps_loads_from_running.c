// A NaN skips a load, or ends the program, before the memory ends. expect: same-output
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { N = 128 };
static long reports, most;

static void count(void) {
  if (++reports == most) {
    puts("stopped");
    exit(0);
  }
}
void (*volatile report)(void) = count;

__attribute__((noinline)) void kernel_skipping(long n, const double *a, const double *b, double *restrict c, void call(void)) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) {
      double sum = 0;
      for (long k = 0; k < n; k++) {
        if (isnan(a[i * n + k])) {
          call();
          continue;
        }
        const double product = a[i * n + k] * b[k * n + j];
        if (isnan(product))
          call();
        sum += product;
      }
      c[i * n + j] = sum;
    }
}

__attribute__((noinline)) void kernel_stopping(long n, const double *a, const double *b, double *restrict c, void call(void)) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) {
      double sum = 0;
      for (long k = 0; k < n; k++) {
        const double product = a[i * n + k] * b[k * n + j];
        if (isnan(product))
          call();
        sum += product;
      }
      c[i * n + j] = sum;
    }
}

int main(int argc, char **argv) {
  static double a[N * N], c[N * N];
  double *b = mmap(0, sizeof a, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (int at = 0; at < N * N; at++)
    a[at] = at % N < N / 2 - 1 ? at % 7 : NAN, b[at] = at % 5;
  mprotect(b + N * N / 2, sizeof a / 2, PROT_NONE);
  kernel_skipping(N - 1 + argc, a, b, c, report);
  printf("%ld %g\n", reports, c[5]);
  most = reports + 1;
  kernel_stopping(N - 1 + argc, a, b, c, report);
}
