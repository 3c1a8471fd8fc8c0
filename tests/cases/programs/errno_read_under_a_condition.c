// A pointer to errno has an index, but only the first is ever used; expect: same-output
#include "support.h"

double values[N][N];
KERNEL void kernel(const int *error, long h, long n) {
  for (long j = 0; j < n; j++) {
    if (j < h)
      for (long i = 0; i < n; i++)
        b[i][j] = error[j] + (int)sqrt(values[i][j] + 2);
    for (long i = 0; i < n; i++) {
      values[i][j] = sqrt(values[i][j]);
      a[i][j] = *error;
    }
  }
}
int main(void) {
  values[5][0] = -1;
  errno = 0;
  volatile long h = 1, n = 100;
  kernel(&errno, h, n);
  report(a[0][1]);
}
