// A product in a function that must not block.
#include <stdio.h>
#define N 128
float a[N * N], b[N * N], c[N * N];
__attribute__((noinline)) void process(long n, const float *a, const float *b, float *c) [[clang::nonblocking]] {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long p = 0; p < n; p++)
        c[i * n + j] += a[i * n + p] * b[p * n + j];
}
int main(void) { volatile long n = N; process(n, a, b, c); puts("ok"); }
