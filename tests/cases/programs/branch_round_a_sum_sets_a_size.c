// A size is a copy of a field, except on the way round an inner loop; expect: same-output
#include <stdio.h>
#include <stdlib.h>

struct M {
  int rows;
  double *d;
};
void note(int j) {}
void (*volatile cb)(int) = note;
__attribute__((noinline)) int f(struct M *m, int n, int skip, double e, int *o) {
  int k = 0, rows = m->rows;
  double *d = m->d;
  for (int j = 0; j < n; j++) {
    if (j >= skip) {
      double s = 0;
      int i = 0;
      do
        s += d[i * n + j];
      while (++i < rows);
      if (s > e) {
        o[k++] = j;
        rows = m->rows;
      }
    } else {
      cb(j);
      rows = 3;
    }
  }
  return k;
}

int main() {
  enum { R = 40, C = 2000 };
  static double d[R * C];
  static int o[C];
  for (int i = 0; i < R * C; i++)
    d[i] = 1;
  struct M m = {R, d};
  volatile int n = C, skip = 2;
  printf("%d\n", f(&m, n, skip, 20, o));
}
