// A filter's state stays in registers only where the samples lie apart from it; expect: same-output
// flags: -ffp-contract=off
// by default: kernel_ widened
#include "support.h"

struct biquad {
  float b0, b1, b2, a1, a2, z1, z2;
};

KERNEL void kernel_biquad(struct biquad *filter, const float *in, float *out, int n) {
  for (int i = 0; i < n; i++) {
    float x = in[i], y = x * filter->b0 + filter->z1;
    filter->z1 = x * filter->b1 + filter->z2 - filter->a1 * y;
    filter->z2 = x * filter->b2 - filter->a2 * y;
    out[i] = y;
  }
}

KERNEL void kernel_moments(float *sum, float *squares, const float *in, int n) {
  for (int i = 0; i < n; i++) {
    *sum += in[i];
    *squares += in[i] * in[i];
  }
}

int main(void) {
  static float memory[400];
  const int places[] = {0, 93, 94, 99, 100, 150, 199, 200, 250, 299, 300, 390};
  for (int at = 0; at < 12; at++)
    for (int other = 0; other < 12; other++) {
      for (int i = 0; i < 400; i++)
        memory[i] = (i * 37 % 19 - 9) / 64.0f;
      kernel_biquad((struct biquad *)(memory + places[at]), memory + 100, memory + 200 - other % 2 * 99, 100);
      kernel_moments(memory + places[at], memory + places[other], memory + 100, 100);
      double total = 0;
      for (int i = 0; i < 400; i++)
        total += memory[i] * (i + 1);
      printf("%a\n", total);
    }
}
