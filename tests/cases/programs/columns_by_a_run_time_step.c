// Every so many columns have a sum that chooses a bin; expect: interchanged
#include <stdio.h>

enum { WIDE = 700, HIGH = 300 };
static float a[WIDE * HIGH];
static int bins[64];

__attribute__((noinline)) int kernel(const float *a, int *bins, int first, int wide, int high, int step) {
  int x = first;
  for (; x < wide; x += step) {
    float sum = 0;
    for (int y = 0; y < high; y++)
      sum += a[y * wide + x];
    bins[(int)sum & 63]++;
  }
  return x;
}

int main(void) {
  for (int i = 0; i < WIDE * HIGH; i++)
    a[i] = i * 7919u % 1009 / 77.0f;
  static volatile int steps[] = {1, 2, 3, 4, 7, 350, 699, 700, 1 << 30}, wide = WIDE, high = HIGH;
  for (int run = 0; run < 27; run++) {
    unsigned digest = kernel(a, bins, run % 3, wide, high, steps[run / 3]);
    for (int bin = 0; bin < 64; bin++)
      digest = digest * 31 + bins[bin];
    printf("%x\n", digest);
  }
}
