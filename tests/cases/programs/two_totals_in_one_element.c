// Two running totals are stored to one place, and the later store wins; expect: same-output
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

KERNEL void kernel(long *first, long *second, long n) {
  long s = 0, t = 0;
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) {
      *first = s += a[i][j];
      *second = t += b[i][j];
    }
}
KERNEL void reversed(long *first, long *second, long n) {
  long s = 0, t = 0;
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) {
      *second = t += b[i][j];
      *first = s += a[i][j];
    }
}
KERNEL void fixed(long *first, long *second) {
  long s = 0, t = 0;
  for (long j = 0; j < N; j++)
    for (long i = 0; i < N; i++) {
      *first = s += a[i][j];
      *second = t += b[i][j];
    }
}
int main(void) {
  long total;
  fill();
  kernel(&total, &total, N);
  report(total);
  reversed(&total, &total, N);
  report(total);
  fixed(&total, &total);
  report(total);
}
