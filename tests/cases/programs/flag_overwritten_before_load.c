// The nest sets the flag that ends it, ahead of a load that it never makes; expect: same-output
#include "support.h"

KERNEL void kernel(int *out, const int *flag, const int *shift, long n) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) {
      out[i * N + j] = 1;
      if (*flag > 0)
        stop(j);
      b[i][j] += out[i * N + j + *shift];
    }
}
int main(void) {
  fill();
  int *volatile none = 0;
  a[0][0] = 0;
  kernel(a[0], a[0], none, N - 2);
}
