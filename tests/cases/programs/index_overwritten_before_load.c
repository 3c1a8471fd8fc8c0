// The nest sets an index before it reads it, so the value in front of the nest is no index; expect: same-output
#include "support.h"

KERNEL void kernel(long *out, const long *which, const long *shifts, long n) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) {
      out[i * N + j] = 0;
      out[(i + 1) * N + j + shifts[*which]] += 1;
    }
}
long out[N * N], shifts[2];
int main(void) {
  fill();
  out[0] = 1L << 42;
  kernel(out, out, shifts, N - 2);
  report(out[N * (N - 2)]);
}
