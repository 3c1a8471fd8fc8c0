// With 32-bit pointers, an offset into a row wraps round to zero; expect: same-output
// when forced: kernel original
// flags: -m32
#include "support.h"

KERNEL void kernel(char **to, char **from, size_t n, size_t x, size_t y) {
  for (size_t j = 0; j < n; j++)
    for (size_t i = 0; i < n; i++)
      to[i][j] += from[i][j + x + y];
}
char *to[N], *from[N];
int main(void) {
  fill();
  for (int i = 0; i < N - 1; i++)
    to[i] = (char *)a[i + 1], from[i] = (char *)a[i] + 1;
  volatile size_t half = SIZE_MAX / 2 + 1;
  kernel(to, from, N - 1, half, half);
  report(0);
}
