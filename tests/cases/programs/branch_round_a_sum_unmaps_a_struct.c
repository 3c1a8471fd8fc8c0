// The way round an inner loop unmaps a struct that no later iteration reads; expect: same-output
#include <stdio.h>
#include <sys/mman.h>

struct M {
  int *lab;
};
struct M *g;
void drop(int j) {
  if (g)
    munmap(g, 4096), g = 0;
}

void (*volatile cb)(int) = drop;
__attribute__((noinline)) int f(struct M *m, double *d, int rows, int n, int skip, double e) {
  int k = 0;
  m->lab[0] = 1;
  for (int j = 0; j < n; j++) {
    if (j >= skip) {
      double s = 0;
      int i = 0;
      do
        s += d[i * n + j];
      while (++i < rows);
      if (s > e)
        ((char *)m->lab)[k++] = j;
    } else
      cb(j);
  }
  return k;
}

int main() {
  enum { R = 40, C = 2000 };
  static double d[R * C];
  static int o[C];
  volatile int n = C, skip = 2;
  g = mmap(0, 4096, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  g->lab = o;
  printf("%d\n", f(g, d, R, n, skip, 1e9));
}
