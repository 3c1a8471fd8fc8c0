// A product overwrites a length in its table, and so stops before the table ends; expect: same-output
// when forced: kernel original
#include "support.h"

struct row {
  long *data, length;
};
KERNEL void kernel(struct row *out, const struct row *from, long n) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++) {
        if (j >= from[k].length)
          stop(k);
        out[i].data[j] = from[k].data[j];
      }
}
long zeros[N];
struct row out[N];
int main(void) {
  struct row *from = at_page_end(60 * sizeof *from);
  for (int k = 0; k < 60; k++)
    from[k] = (struct row){zeros, N};
  for (int i = 0; i < N; i++)
    out[i].data = &from[50].length;
  kernel(out, from, 100);
}
