// With a constant number of channels, LLVM would fold a division by zero without its flag; expect: same-output
// flags: -ffp-contract=off
#include <fenv.h>
#include <stdio.h>

__attribute__((noinline)) void f(int h, int w, int ch, const unsigned char *s, float *d) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      for (int c = 0; c < ch; c++)
        d[(y * w + x) * ch + c] = s[(y * w + x) * ch + c] + 1.0f / c;
}

unsigned char s[12];
float d[12];

int main(void) {
  volatile int h = 2, w = 2, ch = 3;
  f(h, w, ch, s, d);
  printf("%x\n", fetestexcept(FE_ALL_EXCEPT));
}
