// A list grows into the struct with the bound, and memory ends there; expect: same-output
// when forced: f original
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

struct M {
  int rows, cols;
};
__attribute__((noinline)) int f(struct M *m, double *d, long w, int *o, double e) {
  int k = 0;
  for (int j = 0; j < m->cols; j++) {
    double s = 0;
    for (int i = 0; i < m->rows; i++)
      s += d[i * w + j];
    if (s > e)
      o[k++] = j + 1;
  }
  return k;
}

int main() {
  char *p = mmap(0, 8192, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  munmap(p + 4096, 4096);
  double *d = (double *)(p + 4096) - (19 * 16 + 10);
  int *a = malloc(400);
  struct M *m = (struct M *)(a + 2);
  m->rows = 20;
  m->cols = 300;
  volatile long w = 16;
  printf("%d\n", f(m, d, w, a, -1));
}
