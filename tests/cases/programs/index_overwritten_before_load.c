// The nest sets an index before it reads it, so the value in front of the nest is no index; expect: same-output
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

KERNEL void kernel(long *out, const long *which, const long *shifts, long n) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) {
      out[i * N + j] = 0;
      out[(i + 1) * N + j + shifts[*which]] += 1;
    }
}
long out[N * N], shifts[2];
int main(void) {
  fill();
  out[0] = 1L << 42;
  kernel(out, out, shifts, N - 2);
  report(out[N * (N - 2)]);
}
