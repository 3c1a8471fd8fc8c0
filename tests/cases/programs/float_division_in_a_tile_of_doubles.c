// A tile's two floats fill half a register, and a division in the other half would raise a flag; expect: interchanged
// flags: -mno-avx
// when forced: kernel reordered
#include "support.h"
#include <fenv.h>

float above[N][N], below[N][N];
double out[N][N];

KERNEL void kernel(int n) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++)
        out[i][j] += (double)above[i][k] * (above[k][j] / below[k][j]);
}

int main(void) {
  volatile int n = N - 3;
  fill();
  for (int at = 0; at < N * N; at++)
    above[at / N][at % N] = a[at / N][at % N], below[at / N][at % N] = 1 + b[at / N][at % N];
  feclearexcept(FE_ALL_EXCEPT);
  kernel(n);
  printf("%a %d\n", out[17][40], fetestexcept(FE_INVALID | FE_DIVBYZERO));
}
