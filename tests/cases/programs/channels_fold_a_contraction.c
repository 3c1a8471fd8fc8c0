// With a constant number of channels, LLVM would fold a product and a sum as if fused; expect: same-output
#include <stdio.h>

__attribute__((noinline)) void f(int h, int w, int ch, const unsigned char *s, float *d) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      float k[4] = {.3f, .7f, .11f, .13f};
      for (int c = 0; c < ch; c++)
        k[c] = k[c] * k[c] + .01f;
      for (int c = 0; c < ch; c++)
        d[(y * w + x) * ch + c] = k[c] * s[(y * w + x) * ch + c];
    }
}

unsigned char s[12] = {1, 1, 1};
float d[12];

int main(void) {
  volatile int h = 2, w = 2, ch = 3;
  f(h, w, ch, s, d);
  printf("%a %a %a\n", d[0], d[1], d[2]);
}
