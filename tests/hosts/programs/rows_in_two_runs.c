// Under LTO, one nest is changed before the link and another during it.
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

int twice(int x);
KERNEL void first(int **rows, long n) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      rows[i][j] = (rows[i][j] * 3 + i) & 1023;
}
KERNEL void second(int **to, int **from, long n) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      to[i][j] += twice(from[i][j]) & 255;
}
int *to[N], *from[N];
int main(void) {
  fill();
  for (int i = 0; i < N - 1; i++)
    to[i] = a[i + 1], from[i] = a[i] + 1;
  volatile long n = N - 1;
  first(to, n);
  second(to, from, n);
  report(0);
}
