// A loop behind an inner one never ends, and memory ends there; expect: same-output
#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

__attribute__((noinline)) void scan(const int *restrict m, long rows, long cols, long pitch, const int *restrict next,
                                    long *restrict count) {
  for (long j = 0; j < cols; j++) {
    int sum = 0;
    for (long i = 0; i < rows; i++)
      sum += m[i * pitch + j];
    for (;;) {
      if (!next[sum])
        break;
      sum = next[sum];
      count[sum] = j;
    }
  }
}

static void done(int s) {
  write(1, "timeout\n", 8);
  _exit(0);
}

int main(void) {
  long rows = 64, pitch = 1024, last = 9, n = (rows - 1) * pitch + last + 1;
  char *p = mmap(0, 101 * 4096, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(p + 100 * 4096, 4096, 0);
  int *m = (int *)(p + 100 * 4096) - n, next[8] = {[5] = 5};
  long count[8] = {0};
  m[last] = 5;
  signal(SIGALRM, done);
  alarm(1);
  scan(m, rows, 1000, pitch, next, count);
}
