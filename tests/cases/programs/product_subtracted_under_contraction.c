// A product with a NaN is subtracted, where it may be fused; expect: interchanged
// flags: -ffp-contract=fast
#include "support.h"

double values[N][N], x[N], y[N];
KERNEL void kernel(int n) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      values[i][j] -= x[i] * y[j];
}
int main(void) {
  x[1] = y[2] = NAN;
  x[3] = y[3] = 3;
  volatile int n = N;
  kernel(n);
  printf("%f %f %f\n", values[1][0], values[0][2], values[3][3]);
}
