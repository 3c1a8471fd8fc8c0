// An array comes to life behind an inner loop; expect: same-output
#include <stdio.h>

__attribute__((noinline)) long f(const int *m, long rows, long cols, int *out) {
  for (long j = 0; j < cols; j++) {
    int s = 0;
    for (long i = 0; i < rows; i++)
      s += m[i * cols + j];
    int t[8] = {0};
    t[s & 7] = j;
    out[s] += t[j & 7];
    if (s == 7)
      return j;
  }
  return -1;
}

int m[64 * 1024], out[8];

int main(void) {
  printf("%ld", f(m, 64, 1024, out));
  printf(" %d\n", out[0]);
}
