// Only the way round an inner loop points a cursor at the input; expect: same-output
#include <stdio.h>

void note(int j) {}
void (*volatile cb)(int) = note;
static double d[40 * 2000], spare[2000];
__attribute__((noinline)) long f(long rows, long n, long skip, long *o) {
  long k = 0;
  double *p = spare;
  for (long j = 0; j < n; j++) {
    if (j >= skip) {
      double s = 0;
      long i = 0;
      do
        s += d[i * n + j];
      while (++i < rows);
      *p++ = s;
      if (s > 100)
        o[k++] = j;
    } else {
      cb(j);
      p = d + j + 2;
    }
  }
  return k;
}

int main() {
  static long o[2000];
  for (int i = 0; i < 80000; i++)
    d[i] = 1;
  volatile int n = 2000, skip = 2, r = 40;
  long k = f(r, n, skip, o);
  printf("%ld %g %g\n", k, d[1999], spare[0]);
}
