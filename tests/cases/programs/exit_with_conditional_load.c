// An exit on a load that only some iterations make comes before another load; expect: same-output
#include "support.h"

KERNEL void kernel(const int *shift, const int *length, long n) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) {
      if (b[i][j] >= 0 && *length < 1)
        stop(j);
      a[i][j + *shift] += 1;
      b[i][j + *length] += 1;
    }
}
int main(void) {
  fill();
  int *volatile none = 0;
  kernel(none, c, N - 8);
}
