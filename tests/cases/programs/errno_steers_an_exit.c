// What looks like a table is errno, which a maths call sets ahead of the exit on it; expect: same-output
#include "support.h"
double x[N][N];

KERNEL void kernel(long n, long m, const int *status, double *out, const double *in) {
  for (long j = 0; j < m; j++) {
    out[j] = sqrt(in[j]);
    int s = status[j];
    if (s > 0) stop(j);
    for (long i = 0; i < n; i++) x[i][j] += s;
  }
}

int main(void) {
  static volatile long n = N, m = 2;
  static double in[N] = {-1}, out[N];
  double *volatile i = in, *volatile o = out;
  int *volatile e = &errno;
  fill();
  errno = 0;
  kernel(n, m, e, o, i);
  report(-1);
}
