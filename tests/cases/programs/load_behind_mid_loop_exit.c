// The last iteration leaves before it loads the next entry of a table; expect: same-output
#include "support.h"

KERNEL void kernel(int (*out)[N], const unsigned *index, long *seen, long n, long m) {
  for (long t = 0; t < 100; t++) {
    unsigned long k = index[0];
    seen[t] = k;
    for (long j = 0;;) {
      for (long i = 0; i < m; i++)
        out[i][j] += b[i][k];
      if (++j == n)
        break;
      k = index[j];
      out[0][j] += k * k >> 33;
    }
  }
}
long seen[N];
int main(void) {
  fill();
  unsigned *index = at_page_end(100 * sizeof *index);
  for (int j = 0; j < 100; j++)
    index[j] = j;
  kernel(a, index, seen, 100, 100);
  report(0);
}
