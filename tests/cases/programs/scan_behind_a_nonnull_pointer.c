// Nothing reads the rows that an overflow keeps the nest from, behind `restrict` and `nonnull` too; expect: same-output
// flags: -O2
#include <limits.h>
#include <stdio.h>
#include <sys/mman.h>

enum { N = 256 };

__attribute__((noinline)) int kernel(long rows, long cols, const int from[restrict static 1], int *restrict sums) {
  for (long j = 0; j < cols; j++) {
    int sum = 0;
    for (long i = 0; i < rows; i++)
      if (__builtin_add_overflow(sum, from[i * cols + j], &sum))
        return -1;
    sums[j] = sum;
  }
  return 0;
}

int main(void) {
  static int sums[N];
  int *from = mmap(0, N * N * sizeof *from, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(from, 2 * N * sizeof *from, PROT_READ | PROT_WRITE);
  from[0] = from[N] = INT_MAX;
  volatile long n = N;
  printf("%d\n", kernel(n, n, from, sums));
}
