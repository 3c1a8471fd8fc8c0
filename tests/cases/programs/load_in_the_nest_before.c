// The last load of one nest is the load that the next nest repeats; expect: same-output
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

KERNEL void kernel(long *shift, long *out, long *restrict x) {
  long total = 0;
  for (long j = 0; j < N; j++) {
    for (long i = 0; i < N; i++)
      out[i * N + j] += 1;
    total += *shift;
  }
  for (long j = 0; j < N; j++)
    for (long i = 0; i < N; i++) {
      out[i * N + j] += total;
      a[i][j + *shift] += 1;
    }
}
long out[N * N], shift;
int main(void) {
  fill();
  kernel(&shift, out, 0);
  report(out[77]);
}
