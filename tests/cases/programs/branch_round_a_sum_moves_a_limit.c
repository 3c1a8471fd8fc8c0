// Only the way round an inner loop changes a limit; expect: same-output
#include <stdio.h>

void note(int j) {}
void (*volatile cb)(int) = note;
__attribute__((noinline)) long f(double *d, long rows, long n, long skip, long *o) {
  long k = 0, lim = 20;
  for (long j = 0; j < n; j++) {
    if (j >= skip) {
      double s = 0;
      long i = 0;
      do
        s += d[i * n + j];
      while (++i < rows);
      if (s > lim)
        o[k++] = j;
    } else {
      cb(j);
      lim += 15;
    }
  }
  return k;
}

int main() {
  enum { R = 40, C = 2000 };
  static double d[R * C];
  static long o[C];
  for (int i = 0; i < R * C; i++)
    d[i] = 1;
  volatile int n = C, skip = 2;
  printf("%ld\n", f(d, R, n, skip, o));
}
