// A request to vectorize must not come to allow regrouping a sum; expect: interchanged
#include "support.h"

float values[N][N], sums[N];
KERNEL void kernel(long n) {
#pragma clang loop vectorize(enable)
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      sums[i] += values[i][j];
}
int main(void) {
  for (int n = 0; n < N * N; n++)
    values[n / N][n % N] = 1.f / (1 + n / N + n % N);
  volatile long n = N;
  kernel(n);
  memcpy(c, sums, sizeof c);
  report(0);
}
