// A choice whose two sides agree where it switches; expect: same-output
// when forced: exits original, kernel original
#include "support.h"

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
