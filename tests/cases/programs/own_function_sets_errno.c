// A function of the program leaves a code in errno with a plain result, so no table may keep that; expect: same-output
#include <errno.h>
#include <math.h>
#include <stdio.h>

enum { N = 4000 };
unsigned char levels[N];
double out[N];

__attribute__((noinline)) double decibels(double x) { return fmax(20 * log10(x), -120); }

__attribute__((noinline)) void kernel(int n, const unsigned char *from, double *to) {
  for (int i = 0; i < n; i++)
    to[i] = decibels(from[i] - 1);
}

int main(void) {
  for (int i = 0; i < N; i++)
    levels[i] = 9;
  // A pole, a domain error, and the pole again.
  levels[5] = 1, levels[6] = 0, levels[3000] = 1;
  volatile int n = N;
  errno = 0;
  kernel(n, levels, out);
  printf("%d %a\n", errno == ERANGE, out[3000]);
}
