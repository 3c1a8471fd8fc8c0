// A size is kept in a variable, while its field is given to another type; expect: same-output
#include <stdio.h>
#include <stdlib.h>

struct M {
  long rows;
};
#define S4(k) w[k] = x * (k) + 1e-322, w[k + 1] = x + (k), w[k + 2] = x - (k), w[k + 3] = x / (k + 1)
#define S16(k) S4(k), S4(k + 4), S4(k + 8), S4(k + 12)
#define S64(k) S16(k), S16(k + 16), S16(k + 32), S16(k + 48)
__attribute__((noinline)) void f(struct M *m, double *w, double x, const int *d, long n, long fresh, int *hist) {
  long saved = m->rows;
  S64(0), S64(64), S64(128), S64(192);
  for (long j = 0; j < n; j++) {
    long rows = saved;
    if (j % 7 == fresh)
      rows = m->rows;
    int s = 0;
    long i = 0;
    do
      s += d[i * n + j];
    while (++i < rows);
    hist[s & 63]++;
  }
}

int main() {
  enum { R = 40, C = 2000 };
  static int d[R * C], hist[64];
  for (int i = 0; i < R * C; i++)
    d[i] = 1;
  void *p = malloc(256 * 8);
  ((struct M *)p)->rows = R;
  volatile int n = C;
  volatile double x = 0;
  f(p, p, x, d, n, n, hist);
  printf("%d %d\n", hist[R], hist[1]);
}
