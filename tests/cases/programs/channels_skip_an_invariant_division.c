// With a constant number of channels, a division by zero could leave its branch; expect: same-output
// flags: -ffp-contract=off
#include <fenv.h>
#include <stdio.h>

float gain[4] = {1, 2, 0, 4};
__attribute__((noinline)) void f(int h, int w, int ch, const unsigned char *s, unsigned short *d, float g) {
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++)
      for (int c = 0; c < ch; c++) {
        int i = (y * w + x) * ch + c;
        if (s[i] > 250)
          d[i] = s[i] * (g / gain[c]);
      }
}

unsigned char s[12];
unsigned short d[12];

int main(void) {
  volatile int h = 2, w = 2, ch = 3;
  volatile float g = 2;
  f(h, w, ch, s, d, g);
  printf("%x\n", fetestexcept(FE_ALL_EXCEPT));
}
