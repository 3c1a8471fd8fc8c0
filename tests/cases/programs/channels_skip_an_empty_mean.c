// With a constant number of channels, zero by zero could run under a mask; expect: same-output
// flags: -ffp-contract=off
#include <fenv.h>
#include <stdio.h>

__attribute__((noinline)) void f(int h, int w, int ch, int taps, const unsigned char *s, float *d) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      float k[4] = {0};
      int n[4] = {0}, i = (y * w + x) * ch;
      for (int t = 0; t < taps; t++)
        for (int c = 0; c < ch; c++)
          if (s[i + t * ch + c] > 250)
            k[c] += s[i + t * ch + c], n[c]++;
      for (int c = 0; c < ch; c++)
        d[i + c] = n[c] ? k[c] / n[c] : 0;
    }
}

unsigned char s[9999];
float d[9999];

int main(void) {
  volatile int h = 9, w = 70, t = 2;
  for (volatile int ch = 1; ch < 5; ch++) {
    feclearexcept(FE_ALL_EXCEPT);
    f(h, w, ch, t, s, d);
    printf("%x ", fetestexcept(FE_ALL_EXCEPT));
  }
  puts("");
}
