// The second loop starts where the first has ended, or at zero; expect: interchanged
// flags: -ffp-contract=off
// by default: kernel reordered
#include "support.h"

KERNEL void kernel(size_t length, size_t taps, size_t kept, const float *state, const float *in, const float *weights,
                   float *restrict out) {
  for (size_t i = 0; i < length; i++) {
    float sum = 0;
    size_t j;
    for (j = 0; kept > i && j < kept - i; j++)
      sum += state[i + j] * weights[j];
    for (; j < taps; j++)
      sum += in[j + i - kept] * weights[j];
    out[i] = sum;
  }
}

int main(void) {
  static float numbers[2000], out[500];
  for (int at = 0; at < 2000; at++)
    numbers[at] = at * at % 101 / 7.0f;
  static volatile size_t shapes[][3] = {{500, 32, 31}, {500, 32, 0}, {500, 32, 1}, {20, 64, 63}, {300, 40, 90}, {300, 0, 5}};
  for (int at = 0; at < 6; at++) {
    size_t kept = shapes[at][2];
    float *state = memcpy(at_page_end(kept * sizeof *state), numbers + 7, kept * sizeof *state);
    kernel(shapes[at][0], shapes[at][1], kept, state, numbers + 500, numbers + 1500, out);
    double total = 0;
    for (int i = 0; i < 500; i++)
      total += out[i] * (i + 1.0);
    printf("%a\n", total);
  }
}
