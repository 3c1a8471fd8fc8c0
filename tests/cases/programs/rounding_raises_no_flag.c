// Rounding by instructions raises no flag for a NaN, or under a condition that fails; expect: same-output
#include <fenv.h>
#include <math.h>
#include <stdio.h>

enum { N = 200 };

__attribute__((noinline)) void rounded(const float *restrict from, float *restrict to, int n) {
  for (int i = 0; i < n; i++)
    to[i] = roundf(from[i]);
}

__attribute__((noinline)) double last_that_fits(const float *from, int n) {
  double total = 0;
  for (int i = 0, last = 0; i < n; i++) {
    last = from[i] < 1e9f ? (int)floorf(from[i]) : last;
    total = total / 2 + last;
  }
  return total;
}

static float from[N], to[N];

int main(void) {
  volatile int n = N;
  for (int i = 0; i < N; i++)
    from[i] = i % 7 == 2 ? 1e30f : i / 2.0f;
  feclearexcept(FE_ALL_EXCEPT);
  volatile double total = last_that_fits(from, n);
  from[9] = NAN;
  rounded(from, to, n);
  printf("%d %a %a\n", fetestexcept(FE_INVALID), total, to[3]);
}
