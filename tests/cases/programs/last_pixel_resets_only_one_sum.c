// The last pixel of a row resets only the first of its sums, and reads the others; expect: same-output
#include <stdio.h>

/* One run of the nest. The last pixel of a row resets only t[0], and goes on from what its neighbour left in t[1..]. */
__attribute__((noinline)) void f(float *d, const float *s, const float *k, int w, int h, int ch, int len) {
  if (ch < 1 || len < 1)
    return;
  float t[16] = {0};
  for (int y = 0; y < h; y++)
    for (int x = 0; x < w; x++) {
      for (int c = 0; c < ch; c++) {
        t[c] = 1;
        if (x >= w - 1)
          break;
      }
      for (int i = 0; i < len; i++) {
        int xx = x + i - 1;
        xx = xx < 0 ? 0 : xx;
        xx = xx > w - 1 ? w - 1 : xx;
        for (int c = 0; c < ch; c++)
          t[c] += s[(y * w + xx) * ch + c] * k[i];
      }
      for (int c = 0; c < ch; c++)
        d[(y * w + x) * ch + c] = t[c] * .5f;
    }
}

int main(void) {
  static float s[9000], k[9], d[9000];
  for (int i = 0; i < 9000; i++)
    s[i] = i % 7 + 1;
  for (int i = 0; i < 9; i++)
    k[i] = i + 1;
  for (int c = 2; c <= 6; c++)
    for (int l = 2; l <= 3; l++) {
      volatile int w = 300, h = 3, ch = c, len = l;
      f(d, s, k, w, h, ch, len);
      printf("out ch=%d len=%d: %g %g\n", c, l, d[299 * c], d[299 * c + 1]);
    }
}
