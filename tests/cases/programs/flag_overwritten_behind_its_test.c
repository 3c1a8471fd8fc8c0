// A store sets the flag that the next iteration ends on, ahead of a load behind the loop; expect: same-output
#include "support.h"

KERNEL void kernel(int *out, const int *flag, const int *shift, long n) {
  for (long j = 0; j < n; j++) {
    for (long i = 0; i < n; i++) {
      if (*flag > 0)
        stop(i);
      out[i * N + j] = 1;
    }
    c[j] = out[j + *shift];
  }
}
int main(void) {
  int *volatile none = 0;
  kernel(a[0], a[3], none, N - 2);
}
