// A choice whose two sides agree where it switches; expect: same-output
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

KERNEL void kernel(int *to, const int *from, long n, long k) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      to[i * N + j] += from[i * N + j == k ? k + 2 : i * N + j + 2] & 7;
}
KERNEL void exits(long n, long k, long limit) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) {
      long at = i + 1 == k ? k + 1 : i + 2;
      if (at > limit) {
        report(i);
        exit(0);
      }
      a[i][j] += c[at] + 1;
    }
}
int main(void) {
  fill();
  kernel(a[4], a[0], N - 8, 5);
  report(0);
  exits(N - 8, 5, 100);
  report(-1);
}
