// With a constant number of channels, zero by zero could run ahead of its select; expect: same-output
// flags: -ffp-contract=off
#include <fenv.h>
#include <stdio.h>

__attribute__((noinline)) void mean(int h, int w, int ch, int taps, const unsigned char *s, float *d) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      float sums[4] = {0};
      int counts[4] = {0}, i = (y * w + x) * ch;
      for (int t = 0; t < taps; t++)
        for (int c = 0; c < ch; c++)
          sums[c] += s[i + t * ch + c], counts[c] += s[i + t * ch + c] > 0;
      for (int c = 0; c < ch; c++) {
        float sum = sums[c];
        d[i + c] = counts[c] ? sum / counts[c] : 0;
      }
    }
}

unsigned char s[9999];
float d[9999];

int main(void) {
  volatile int h = 9, w = 70, taps = 2;
  for (volatile int ch = 1; ch < 5; ch++) {
    mean(h, w, ch, taps, s, d);
    printf("%x\n", fetestexcept(FE_INVALID));
  }
}
