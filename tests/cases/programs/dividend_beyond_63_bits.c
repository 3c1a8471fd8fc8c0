// Subscripts divide numbers that fit 64 bits only without a sign; expect: same-output
// when forced: kernel reordered, rounding_up original
#include "support.h"

KERNEL void kernel(unsigned long d, long n) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      if (b[i][j])
        a[i][j] += c[UINT64_MAX / d];
}
KERNEL void rounding_up(unsigned long d, long n) {
  for (unsigned long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      if (b[i][j])
        a[i][j] += c[j / d + (j % d != 0)];
}
int main(void) {
  fill();
  for (int i = 0; i < N; i++)
    c[i] = i + 100;
  volatile unsigned long large = 1ul << 60, largest = INT64_MAX;
  kernel(large, N);
  report(0);
  rounding_up(largest, N);
  report(1);
}
