// A call behind an inner loop clears the flags, or changes the rounding mode; expect: same-output
#include <cfenv>
#include <cstdio>

#define KERNEL __attribute__((noinline)) static
KERNEL unsigned take_flags() {
  int s = fetestexcept(FE_ALL_EXCEPT);
  feclearexcept(FE_ALL_EXCEPT);
  return s;
}

KERNEL void set_mode(float sum) {
  if (sum > 1e6f)
    fesetround(FE_UPWARD);
}

KERNEL void flags(const float *__restrict m, long rows, long cols, float *__restrict out, unsigned *__restrict f) {
  for (long j = 0; j < cols; j++) {
    float sum = 0;
    for (long i = 0; i < rows; i++)
      sum += m[i * cols + j];
    out[j] = sum;
    f[j] = take_flags();
  }
}

KERNEL void mode(const float *__restrict m, long rows, long cols, float *__restrict out) {
  for (long j = 0; j < cols; j++) {
    float sum = 0;
    for (long i = 0; i < rows; i++)
      sum += m[i * cols + j];
    out[j] = sum;
    set_mode(sum);
  }
}

volatile long R = 64, C = 1024;

int main() {
  float *m = new float[64 * 1024], *out = new float[1024];
  unsigned *f = new unsigned[1024];
  for (int i = 0; i < 64 * 1024; i++)
    m[i] = 1.f / (i % 97 + 1);
  m[5] = 1e7;
  flags(m, R, C, out, f);
  int n = 0;
  for (int j = 0; j < 1024; j++)
    n += f[j] != 0;
  printf("inexact columns %d\n", n);
  volatile float x = 3;
  x = 1 / x;
  mode(m, R, C, out);
  printf("%a\n", out[10]);
}
