// One element that the nest copies was never written, which shows when the program branches on it.
#include <stdio.h>
#include <stdlib.h>

__attribute__((noinline)) void kernel(int *restrict c, const int *restrict a, long rows, long cols) {
  for (long j = 0; j < cols; j++)
    for (long i = 0; i < rows; i++) {
      int v = a[i * cols + j];
      c[i * cols + j] = (i + j) % 3 ? v : 7;
    }
}

int main(void) {
  volatile long n = 64;
  int *a = malloc(4 * n * n), *c = malloc(4 * n * n);
  for (long at = 2; at < n * n; at++)
    a[at] = at;
  kernel(c, a, n, n);
  if (c[1])
    puts("set");
}
