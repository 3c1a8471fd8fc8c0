// Two loads of one address differ when a store lies between them; expect: same-output
// when forced: exits original, kernel original
#include "support.h"

KERNEL long kernel(int *sums, int *watch, long n) {
  int change = 0;
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) {
      int before = watch[i];
      sums[i] += a[i][j] + b[i][j];
      change += watch[i] - before;
    }
  return change;
}
KERNEL long exits(int *out, int *version, long n) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) {
      int before = version[j];
      out[i * N + j] += 1;
      if (version[j] != before)
        return j * 1000 + i;
    }
  return -1;
}
int main(void) {
  fill();
  report(kernel(c, c, N));
  report(exits(&a[0][0], a[7], N));
}
