// A variable keeps a field whose memory the nest fills with doubles; expect: same-output
#include <stdio.h>
#include <stdlib.h>

struct M {
  int rows, cols;
};
__attribute__((noinline)) int f(struct M *m, double *d, int rows, int n, double *out, double e, int *o) {
  int k = 0, tag = m->cols;
  for (int j = 0; j < n; j++) {
    double s = 0;
    for (int i = 0; i < rows; i++)
      s += d[i * n + j];
    out[j] = s;
    if (s > e) {
      o[k++] = j;
      tag = m->cols;
    }
  }
  return tag;
}

int main() {
  enum { R = 40, C = 2000 };
  static double d[R * C];
  static int o[C];
  for (int i = 0; i < R * C; i++)
    d[i] = 1;
  void *p = malloc(C * 8);
  ((struct M *)p)->cols = 77;
  printf("%d\n", f(p, d, R, C, p, 1e9, o));
}
