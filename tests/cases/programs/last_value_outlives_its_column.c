// A position that a column leaves as it is if it has no match; expect: interchanged
// by default: kernel reordered, last_match reordered, nearest reordered
#include <math.h>
#include <stdio.h>

enum { WIDE = 500, HIGH = 160 };
static float a[WIDE * HIGH];
static int out[WIDE];

__attribute__((noinline)) int kernel(const float *a, int *out, int wide, int high, int at) {
  for (int x = 0; x < wide; x++) {
    float most = 0;
    for (int y = 0; y < high; y++)
      if (a[y * wide + x] > most)
        most = a[y * wide + x], at = y;
    out[x] = at;
  }
  return at;
}

__attribute__((noinline)) int last_match(const float *a, int *out, int wide, int high, int at) {
  for (int x = 0; x < wide; x++) {
    for (int y = 0; y < high; y++)
      if (a[y * wide + x] > 0.9f)
        at = y;
    out[x] = at;
  }
  return at;
}

__attribute__((noinline)) int nearest(const float *a, int *out, int points, int sides, int at) {
  for (int i = 0; i < points; i++) {
    float best = 1e30f;
    for (int j = 0; j < sides / 10; j++) {
      float distance = 0;
      for (int k = 0; k < sides; k++)
        distance += (a[i * sides + k] - a[j * sides + k + 1]) * (a[i * sides + k] - a[j * sides + k + 1]);
      if (distance < best)
        best = distance, at = j;
    }
    out[i] = at;
  }
  return at;
}

int main(void) {
  int (*volatile searches[])(const float *, int *, int, int, int) = {kernel, last_match, nearest};
  // Runs of columns have no match, the first and the last ones too.
  for (int i = 0; i < WIDE * HIGH; i++)
    a[i] = i % WIDE % 70 < 12 ? -1 : i > 4000 && i % 1999 == 0 ? NAN : i * 7919 % 1009 / 1008.0f;
  const int sizes[][2] = {{WIDE, HIGH}, {WIDE, 0}, {0, HIGH}, {WIDE, 1}, {3, 2}};
  for (int run = 0; run < 15; run++) {
    unsigned digest = searches[run % 3](a, out, sizes[run / 3][0], sizes[run / 3][1], -7);
    for (int x = 0; x < WIDE; x++)
      digest = digest * 31 + out[x];
    printf("%x\n", digest);
  }
}
