// An array lives from frame to frame, over hundreds of blocks; expect: same-output
// by default: f widened
#include <stdio.h>

volatile int v, u;
#define A                                                                                                              \
  if (v)                                                                                                               \
    u = 1;
#define B A A A A A A A A A A A A A A A A
__attribute__((noinline)) void f(int frames, int h, int w, int ch, const unsigned char *s, unsigned char *d) {
  unsigned char prev[4];
  for (int n = 0; n < frames; n++) {
    for (int y = 0; y < h; y++)
      for (int x = 0; x < w; x++)
        for (int c = 0; c < ch; c++) {
          int i = (y * w + x) * ch + c;
          if (n + y + x == 0)
            prev[c] = 0;
          d[i] = prev[c] += s[i];
        }
    B B B B B B B B B B
  }
}

unsigned char s[12] = {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12}, d[12];

int main(void) {
  volatile int n = 3, h = 2, w = 2, ch = 3;
  f(n, h, w, ch, s, d);
  printf("%d %d %d\n", d[9], d[10], d[11]);
}
