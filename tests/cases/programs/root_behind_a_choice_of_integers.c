// The back end may branch for a choice of integers too; expect: interchanged
// flags: -fno-math-errno -mavx2
#include <fenv.h>
#include <math.h>
#include <stdio.h>

enum { N = 420 };
float given[N * N], out[N * N];
int other[N * N];

__attribute__((noinline)) void kernel(long n, long m) {
  for (long j = 0; j < m; j++)
    for (long i = 0; i < n; i++) {
      float y = given[i * m + j];
      int otherwise = other[i * m + j];
      out[i * m + j] = (float)(y > 0 ? (int)sqrtf(y) : otherwise);
    }
}

int main(void) {
  volatile long side = N;
  for (int at = 0; at < N * N; at++)
    given[at] = at % 11 - 2, other[at] = at % 13;
  feclearexcept(FE_ALL_EXCEPT);
  kernel(side, side);
  int raised = fetestexcept(FE_INVALID | FE_DIVBYZERO);
  double total = 0;
  for (int at = 0; at < N * N; at++)
    total += out[at];
  printf("flags %d, total %a\n", raised, total);
}
