// Under LTO, one nest is changed before the link and another during it.
#include "../../cases/programs/support.h"

int twice(int x);
KERNEL void first(int **rows, long n) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      rows[i][j] = (rows[i][j] * 3 + i) & 1023;
}
KERNEL void second(int **to, int **from, long n) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      to[i][j] += twice(from[i][j]) & 255;
}
int *to[N], *from[N];
int main(void) {
  fill();
  for (int i = 0; i < N - 1; i++)
    to[i] = a[i + 1], from[i] = a[i] + 1;
  volatile long n = N - 1;
  first(to, n);
  second(to, from, n);
  report(0);
}
