// With a constant number of channels, an array would hold constant bases; expect: same-output
// flags: -ffp-contract=off
#include <math.h>
#include <stdio.h>

__attribute__((noinline)) void f(int h, int w, int ch, const unsigned char *s, float *d) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      float k[4];
      for (int c = 0; c < ch; c++)
        k[c] = c + 8;
      for (int c = 0; c < ch; c++)
        d[(y * w + x) * ch + c] = powf(k[c], s[(y * w + x) * ch + c] * 0.037f);
    }
}

unsigned char s[12] = {199, 1, 1, 173};
float d[12];

int main(void) {
  volatile int h = 2, w = 2, ch = 3;
  f(h, w, ch, s, d);
  printf("%a %a\n", d[0], d[3]);
}
