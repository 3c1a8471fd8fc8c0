// LLVM runs a loop that it knows to be short in masked vectors, whose other lanes divide zeros; expect: interchanged
// flags: -O2 -march=x86-64-v3
// when forced: kernel reordered
#include "support.h"
#include <fenv.h>

float above[N][N], below[N][N], out[N][N];

KERNEL void kernel(int n) {
  for (int j = 0; j < 15; j++)
    for (int i = 0; i < n; i++)
      out[i][j] += above[i][j] / below[i][j];
}

int main(void) {
  volatile int n = N;
  fill();
  for (int at = 0; at < N * N; at++)
    above[at / N][at % N] = a[at / N][at % N], below[at / N][at % N] = 1 + b[at / N][at % N];
  feclearexcept(FE_ALL_EXCEPT);
  kernel(n);
  printf("%a %d\n", out[17][12], fetestexcept(FE_INVALID | FE_DIVBYZERO));
}
