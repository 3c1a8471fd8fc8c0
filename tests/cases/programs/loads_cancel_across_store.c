// Two loads of one address differ when a store lies between them; expect: same-output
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

KERNEL long kernel(int *sums, int *watch, long n) {
  int change = 0;
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) {
      int before = watch[i];
      sums[i] += a[i][j] + b[i][j];
      change += watch[i] - before;
    }
  return change;
}
KERNEL long exits(int *out, int *version, long n) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) {
      int before = version[j];
      out[i * N + j] += 1;
      if (version[j] != before)
        return j * 1000 + i;
    }
  return -1;
}
int main(void) {
  fill();
  report(kernel(c, c, N));
  report(exits(&a[0][0], a[7], N));
}
