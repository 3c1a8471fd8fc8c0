// With a constant number of channels, a factor of zero would make a base constant; expect: same-output
// flags: -ffp-contract=off
#include <math.h>
#include <stdio.h>

__attribute__((noinline)) void f(int h, int w, int ch, const unsigned char *s, float *d) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      for (int c = 0; c < ch; c++) {
        int i = (y * w + x) * ch + c;
        d[i] = powf(s[i] * c + 8, s[i] * 0.037f);
      }
}

unsigned char s[12] = {199, 1, 1, 173};
float d[12];

int main(void) {
  volatile int h = 2, w = 2, ch = 3;
  f(h, w, ch, s, d);
  printf("%a %a\n", d[0], d[3]);
}
