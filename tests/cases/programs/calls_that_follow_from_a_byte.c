// A table keeps no result that came with an error, and none of another exponent; expect: same-output
// flags: -ffp-contract=off
// by default: single_ widened
#include "support.h"
#include <fenv.h>

KERNEL void single_gamma(int n, const uint8_t *in, float *out, float exponent) {
  for (int i = 0; i < n; i++)
    out[i] = powf((in[i] - 3) / 16.0f, exponent);
}

KERNEL double single_range(int n, const uint8_t *x, const uint8_t *y, double scale) {
  double sum = 0;
  for (int i = 0; i < n; i++)
    sum += exp((x[i] - y[i]) * scale);
  return sum;
}

// Each row has an exponent of its own.
KERNEL void rows(int n, const int8_t *in, float *restrict out) {
  for (int row = 0; row < 10; row++)
    for (int i = 0; i < n / 10; i++)
      out[row * (n / 10) + i] = powf(in[i] + 128, 0.25f * row);
}

// It has two keys.
KERNEL void pairs(int n, const uint8_t *x, const uint8_t *y, float *restrict out) {
  for (int i = 0; i < n; i++)
    out[i] = atan2f(x[i], y[i] + 1);
}

static uint8_t bytes[4000];
static float out[4000];

static void show(double extra) {
  int code = errno, flags = fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  for (int i = 0; i < 4000; i++)
    memcpy((int *)a + i, isnan(out[i]) ? &(float){0} : &out[i], sizeof *out);
  printf("%a %d %d ", extra, code, flags);
  report(0);
  feclearexcept(FE_ALL_EXCEPT);
  errno = 0;
}

int main(void) {
  static volatile float exponents[] = {2.2f, -0.5f, 40, -40};
  static volatile int counts[] = {3000, 2999, 1023, 0};
  for (int at = 0; at < 32; at++) {
    int n = counts[at / 4 % 4];
    // The last errors of each kind come from keys that have been met before.
    for (int i = 0; i < 4000; i++)
      bytes[i] = i == 2998 ? 3 : i == 2999 ? 1 : i * i / 7 % (at % 2 ? 256 : 200) + (at % 2 ? 0 : 4);
    fesetround(at < 16 ? FE_TONEAREST : FE_TOWARDZERO);
    single_gamma(n, bytes, out, exponents[at % 4]);
    fesetround(FE_TONEAREST);
    show(0);
    show(single_range(n, bytes, bytes + 77, exponents[at % 4]));
    rows(n, (int8_t *)bytes, out);
    show(0);
    pairs(n, bytes, bytes + 77, out);
    show(0);
  }
}
