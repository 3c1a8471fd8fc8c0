// A store whose index LLVM splits lowers the outer bound, and memory ends there; expect: same-output
#include <stdio.h>
#include <sys/mman.h>

long cols;
__attribute__((noinline)) void scan(const int *m, long rows, long pitch, long *table, long bias) {
  for (long j = 0; j < cols; j++) {
    int sum = 0;
    for (long i = 0; i < rows; i++)
      sum += m[i * pitch + j];
    if (sum)
      table[bias + sum] = j;
  }
}

int main(void) {
  long rows = 64, pitch = 1024, last = 9, n = (rows - 1) * pitch + last + 1;
  char *p = mmap(0, 101 * 4096, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(p + 100 * 4096, 4096, 0);
  int *m = (int *)(p + 100 * 4096) - n;
  m[last] = 5;
  cols = 1000;
  scan(m, rows, pitch, &cols, -5);
  printf("%ld\n", cols);
}
