// A position divides by zero, unless a check ahead of it has thrown; expect: same-output
#include <cstdio>
#include <vector>

volatile int strict = 1;
__attribute__((noinline)) void fail(const char *m) {
  if (strict)
    throw m;
  puts(m);
}

__attribute__((noinline)) void f(const float *x, const float *h, float *y, int m, int L, float sc) {
  for (int k = 0; k < m; k++) {
    int i = k * sc;
    if (i >= L)
      fail("out of range");
    int p = 500 / (L - i);
    float s = 0;
    for (int j = 0; j < 64; j++)
      s += h[j] * x[p + j] * x[i + j];
    y[k] = s;
  }
}

int main() {
  std::vector<float> x(4000, 1), h(64, 1), y(2000);
  volatile int m = 2000, L = 700;
  volatile float sc = .83f;
  try {
    f(x.data(), h.data(), y.data(), m, L, sc);
  } catch (const char *e) {
    printf("caught %s\n", e);
  }
  double s = 0;
  for (float v : y)
    s += v;
  printf("%g\n", s);
}
