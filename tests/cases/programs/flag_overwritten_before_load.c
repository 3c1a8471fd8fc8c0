// The nest sets the flag that ends it, ahead of a load that it never makes; expect: same-output
#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define KERNEL __attribute__((noinline))
enum { N = 256 };
int a[N][N], b[N][N], c[N];

KERNEL static void fill(void) {
  uint32_t seed = 12345u;
  for (int n = 0; n < N * N; n++) {
    seed = seed * 1664525u + 1013904223u;
    a[n / N][n % N] = seed >> 22;
    b[n / N][n % N] = seed >> 12 & 255;
  }
}

KERNEL static void report(long extra) {
  uint64_t digest = 0xcbf29ce484222325u;
  for (int n = 0; n < N * N; n++)
    digest = (digest ^ (a[n / N][n % N] + 31u * b[n / N][n % N] + 977u * c[n % N])) * 0x100000001b3u;
  printf("%016llx %ld\n", (unsigned long long)digest, extra);
}

KERNEL _Noreturn void stop(long j) {
  report(j);
  exit(0);
}
KERNEL void kernel(int *out, const int *flag, const int *shift, long n) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) {
      out[i * N + j] = 1;
      if (*flag > 0)
        stop(j);
      b[i][j] += out[i * N + j + *shift];
    }
}
int main(void) {
  fill();
  int *volatile none = 0;
  a[0][0] = 0;
  kernel(a[0], a[0], none, N - 2);
}
