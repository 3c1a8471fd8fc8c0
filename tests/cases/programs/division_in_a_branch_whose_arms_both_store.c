// LLVM could sink the stores, and then divide by zero outside the branch; expect: same-output
// flags: -ffp-contract=off
// by default: f distributed
#include <fenv.h>
#include <stdio.h>

__attribute__((noinline)) void f(int h, int w, const float *s, float *d) {
  for (int y = 0; y < h; y++) {
    float v = 1;
    for (int x = 0; x < w; x++)
      if (s[x * h + y] != 0 && x & 1) {
        v += d[y] / s[x * h + y];
        d[y] += v;
      } else
        d[y] = 2;
  }
}

float s[40000], d[200];

int main(void) {
  volatile int n = 200;
  for (int i = 0; i < 40000; i++)
    s[i] = i % 3;
  f(n, n, s, d);
  printf("%x\n", fetestexcept(FE_DIVBYZERO));
}
