// The ways round two empty loops both point a cursor into the input; expect: same-output
#include <stdio.h>

static double d[40 * 2000], e[40 * 2000], spare[2000];
__attribute__((noinline)) long f(long rows, long n, long skip, long skip2, long *o) {
  long k = 0;
  double *p = spare;
  for (long j = 0; j < n; j++) {
    double *next = d + j + 2;
    if (j >= skip) {
      double s = 0, t = 0;
      long i = 0;
      do
        s += d[i * n + j];
      while (++i < rows);
      if (j >= skip2) {
        i = 0;
        do
          t += e[i * n + j];
        while (++i < rows);
        *p = s + t;
        next = p + 1;
        if (s > 1e9)
          break;
      }
    }
    p = next;
  }
  return k;
}

int main() {
  static long o[2000];
  for (int i = 0; i < 80000; i++)
    d[i] = 1, e[i] = 2;
  volatile int n = 2000, skip = 2, r = 40;
  long k = f(r, n, skip, skip, o);
  printf("%ld %g %g\n", k, d[1999], spare[0]);
}
