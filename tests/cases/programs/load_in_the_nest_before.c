// The last load of one nest is the load that the next nest repeats; expect: same-output
// when forced: kernel reordered
#include "support.h"

KERNEL void kernel(long *shift, long *out, long *restrict x) {
  long total = 0;
  for (long j = 0; j < N; j++) {
    for (long i = 0; i < N; i++)
      out[i * N + j] += 1;
    total += *shift;
  }
  for (long j = 0; j < N; j++)
    for (long i = 0; i < N; i++) {
      out[i * N + j] += total;
      a[i][j + *shift] += 1;
    }
}
long out[N * N], shift;
int main(void) {
  fill();
  kernel(&shift, out, 0);
  report(out[77]);
}
