// An accessor with a large frame stays out of the frame of a recursion; expect: same-output
// flags: -O2
// when forced: kernel reordered
#include <stdio.h>
#include <stdlib.h>

static long at(long i, long j, long rows, long cols) {
  if (i >= rows || j >= cols) {
    char message[BUFSIZ];
    snprintf(message, sizeof message, "(%ld, %ld) is outside the grid", i, j);
    perror(message);
    exit(1);
  }
  return i * cols + j;
}

__attribute__((noinline)) unsigned kernel(unsigned *cells, long rows, long cols, long width, long height, int depth) {
  for (long j = 0; j < width; j++)
    for (long i = 0; i < height; i++)
      cells[at(i, j, rows, cols)] += depth;
  if (depth == 0)
    return 1;
  unsigned below = kernel(cells, rows, cols, width, height, depth - 1);
  return below * 31 + cells[at(below % rows, depth % cols, rows, cols)];
}

int main(void) {
  static unsigned cells[8 * 8];
  volatile long n = 8;
  printf("%u\n", kernel(cells, n, n, n, n, 2000));
}
