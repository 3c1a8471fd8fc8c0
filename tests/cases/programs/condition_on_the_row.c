// A condition that the new inner loop shares is tested ahead of it, unless the loop may write it; expect: interchanged
// when forced: kernel_ reordered
#include "support.h"

KERNEL void kernel_sum(int n, int from[N][N], const int *wanted, int *sums) {
  for (int j = 0; j < n; j++) {
    int sum = 0;
    for (int i = 0; i < n; i++)
      if (wanted[i] & 1)
        sum += from[i][j];
    sums[j] = sum;
  }
}

KERNEL void kernel_either(int n, int to[N][N], int from[N][N], const int *wanted) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      if (wanted[i] & 2)
        to[i][j] += from[i][j];
      else
        from[i][j] ^= 5;
}

KERNEL void flag_in_the_row(int n, int to[N][N]) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      if (to[i][7] & 1)
        to[i][j] += 3;
}

int main(void) {
  static int wanted[N];
  volatile int n = N;
  fill();
  memcpy(wanted, a[3], sizeof wanted);
  kernel_sum(n, a, wanted, c);
  kernel_either(n, a, b, wanted);
  flag_in_the_row(n, b);
  report(0);
}
