// A total that is kept in memory may be one of the elements that are summed; expect: interchanged
#include <stdio.h>

enum { N = 64 };
unsigned cell[N * N], other;

__attribute__((noinline)) void kernel(const unsigned *from, unsigned *total, int n) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      *total += from[i * n + j];
}

int main(void) {
  for (unsigned k = 0; k < N * N; k++)
    cell[k] = k * 2654435761u;
  volatile int n = N;
  kernel(cell, &other, n);
  kernel(cell, cell + 3 * N + 40, n);
  printf("%u %u\n", other, cell[3 * N + 40]);
  return 0;
}
