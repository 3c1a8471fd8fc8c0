// An exit in the first iteration comes before a load that only later ones make; expect: same-output
#include "support.h"

KERNEL void kernel(const long *shift, const long *done, long n) {
  for (long j = 0; j < n; j++) {
    if (done[j] > 0)
      stop(j);
    for (long i = 0; i < j; i++)
      a[i][j + *shift] += 1;
  }
}
long done[N] = {1};
int main(void) {
  fill();
  long *volatile none = 0;
  kernel(none, done, N);
}
