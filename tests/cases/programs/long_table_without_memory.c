// The guard sorts a long table while the program may map no more memory; expect: same-output
// when forced: kernel reordered
#include "support.h"

#include <sys/resource.h>

enum { ROWS = 20000, COLS = 64 };
KERNEL void kernel(int **rows, long m, long n) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < m; i++)
      rows[i][j] = rows[i][j] * 3 + i;
}
int values[ROWS][COLS], *rows[ROWS];
int main(void) {
  for (int i = 0; i < ROWS; i++)
    rows[i] = values[i * 7 % ROWS];
  report(0);
  setrlimit(RLIMIT_AS, &(struct rlimit){1 << 20, 1 << 20});
  void (*volatile run)(int **, long, long) = kernel;
  errno = 0;
  run(rows, ROWS, COLS);
  report(errno);
}
