// An exit on a load that only some iterations make comes before another load; expect: same-output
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
KERNEL void kernel(const int *shift, const int *length, long n) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) {
      if (b[i][j] >= 0 && *length < 1)
        stop(j);
      a[i][j + *shift] += 1;
      b[i][j + *length] += 1;
    }
}
int main(void) {
  fill();
  int *volatile none = 0;
  kernel(none, c, N - 8);
}
