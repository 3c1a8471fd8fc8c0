// An exit looks at the first entry of a table, which a later exit loads by a constant index; expect: same-output
#include "support.h"

KERNEL void kernel(long n, const int *failed, const int *limit) {
  for (long j = 0; j < n; j++) {
    if (failed[j] > 0)
      stop(1);
    c[j] = 1;
    if (j >= *limit)
      stop(2);
    for (long i = 0; i < n; i++) {
      a[i][j] += 1;
      if (failed[0])
        stop(3);
    }
  }
}
int main(void) {
  int *volatile none = 0, *volatile failed = b[0];
  failed[0] = 1;
  kernel(N, failed, none);
}
