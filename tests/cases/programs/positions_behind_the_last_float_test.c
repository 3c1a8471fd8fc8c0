// An exit test would divide by zero in the iteration that the count rules out; expect: same-output
// by default: f distributed
#define _GNU_SOURCE
#include <fenv.h>
#include <stdio.h>

__attribute__((noinline)) void f(const float *x, const float *h, float *y, int m, float d, float lim) {
  for (int k = 0; k < m; k++) {
    if (1 / d > lim)
      break;
    int i = d;
    float s = 0;
    for (int j = 0; j < 64; j++)
      s += h[j] * x[i + j];
    y[k] = s;
    d -= 1; // m, m-1, ..., 1; zero only behind the loop
  }
}

float x[1000], h[64], y[1000];
volatile int m = 700;
volatile float lim = 5;

int main() {
  for (int i = 0; i < 1000; i++)
    x[i] = i % 7, h[i & 63] = i % 5;
  f(x, h, y, m, m, lim);
  printf("divbyzero flag %d\n", !!fetestexcept(FE_DIVBYZERO));
  fflush(0);
  feclearexcept(FE_ALL_EXCEPT);
  feenableexcept(FE_DIVBYZERO);
  f(x, h, y, m, m, lim);
  printf("%g\n", y[699]);
}
