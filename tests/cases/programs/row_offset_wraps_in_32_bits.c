// With 32-bit pointers, an offset into a row wraps round to zero; expect: same-output
// flags: -m32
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

KERNEL void kernel(char **to, char **from, size_t n, size_t x, size_t y) {
  for (size_t j = 0; j < n; j++)
    for (size_t i = 0; i < n; i++)
      to[i][j] += from[i][j + x + y];
}
char *to[N], *from[N];
int main(void) {
  fill();
  for (int i = 0; i < N - 1; i++)
    to[i] = (char *)a[i + 1], from[i] = (char *)a[i] + 1;
  volatile size_t half = SIZE_MAX / 2 + 1;
  kernel(to, from, N - 1, half, half);
  report(0);
}
