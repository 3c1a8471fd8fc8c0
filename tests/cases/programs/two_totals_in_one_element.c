// Two running totals are stored to one place, and the later store wins; expect: same-output
// when forced: fixed reordered, kernel reordered, reversed reordered
#include "support.h"

KERNEL void kernel(long *first, long *second, long n) {
  long s = 0, t = 0;
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) {
      *first = s += a[i][j];
      *second = t += b[i][j];
    }
}
KERNEL void reversed(long *first, long *second, long n) {
  long s = 0, t = 0;
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) {
      *second = t += b[i][j];
      *first = s += a[i][j];
    }
}
KERNEL void fixed(long *first, long *second) {
  long s = 0, t = 0;
  for (long j = 0; j < N; j++)
    for (long i = 0; i < N; i++) {
      *first = s += a[i][j];
      *second = t += b[i][j];
    }
}
int main(void) {
  long total;
  fill();
  kernel(&total, &total, N);
  report(total);
  reversed(&total, &total, N);
  report(total);
  fixed(&total, &total);
  report(total);
}
