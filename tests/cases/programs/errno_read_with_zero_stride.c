// errno is read through a pointer with a stride of zero; expect: same-output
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

double x[N][N];
KERNEL void kernel(const int *codes, long stride, long n) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) {
      x[i][j] = sqrt(x[i][j]);
      b[i][j] = codes[j * stride];
    }
}
KERNEL void kernel2(const int *codes, long stride, long n) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) {
      x[i][j] = exp(x[i][j]);
      b[i][j] = codes[j * stride];
    }
}
int main(void) {
  fill();
  x[100][3] = -1;
  errno = 0;
  kernel(&errno, 0, N);
  report(0);
  x[100][3] = 1e9;
  errno = 0;
  kernel2(&errno, 0, N);
  report(0);
}
