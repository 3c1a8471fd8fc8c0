// Each cell takes the best of three neighbours, signed or not, in a flat table and in rows; expect: interchanged
// by default: kernel_flat jammed, kernel_rows jammed, kernel_rows reordered
#include <stdio.h>

enum { ROWS = 131, COLS = 203 };
unsigned distances[ROWS * COLS];
int scores[ROWS][COLS], *rows[ROWS];
char first[ROWS], second[COLS];

static inline unsigned least(unsigned a, unsigned b) { return a < b ? a : b; }
static inline int most(int a, int b) { return a > b ? a : b; }

__attribute__((noinline)) void kernel_flat(long h, long w, const char *a, const char *b, unsigned *d) {
  for (long i = 1; i < h; i++)
    for (long j = 1; j < w; j++)
      d[i * w + j] = least(least(d[i * w + j - 1], d[(i - 1) * w + j]) + 1, d[(i - 1) * w + j - 1] + (a[i] != b[j]));
}

__attribute__((noinline)) void kernel_rows(long h, long w, const char *a, const char *b, int **s) {
  for (long i = 1; i < h; i++)
    for (long j = 1; j < w; j++)
      s[i][j] = most(most(s[i][j - 1], s[i - 1][j]) - 2, s[i - 1][j - 1] + (a[i] == b[j] ? 3 : -4));
}

int main(void) {
  for (int i = 0; i < ROWS * COLS; i++) {
    first[i % ROWS] = (char)(i * 7 % 11 % 4), second[i % COLS] = (char)(i * 5 % 13 % 4);
    distances[i] = 0x7fffffd0U + (unsigned)(i / COLS + i % COLS);
    rows[i / COLS] = scores[i / COLS];
  }
  volatile long h = ROWS, w = COLS;
  kernel_flat(h, w, first, second, distances);
  kernel_rows(h, w, first, second, rows);
  unsigned digest = 0;
  for (int i = 0; i < ROWS * COLS; i++)
    digest = (digest * 31 + distances[i]) * 31 + (unsigned)scores[i / COLS][i % COLS];
  printf("%x\n", digest);
}
