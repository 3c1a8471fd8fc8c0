// errno is read through a pointer with a stride of zero; expect: same-output
// when forced: kernel original, kernel2 original
#include "support.h"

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
