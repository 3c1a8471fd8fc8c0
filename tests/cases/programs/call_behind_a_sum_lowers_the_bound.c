// A call behind an inner loop lowers the outer bound, and memory ends there; expect: same-output
#include <stdio.h>
#include <sys/mman.h>

struct job {
  long cols, hits;
} job;
__attribute__((noinline)) void note(struct job *s, long j, int sum) {
  if (sum > 100)
    s->hits++, s->cols = j + 1;
}

__attribute__((noinline)) void scan(const int *restrict m, long rows, long pitch) {
  for (long j = 0; j < job.cols; j++) {
    int sum = 0;
    for (long i = 0; i < rows; i++)
      sum += m[i * pitch + j];
    note(&job, j, sum);
  }
}

int main(void) {
  long rows = 64, pitch = 1024, last = 9, n = (rows - 1) * pitch + last + 1;
  char *p = mmap(0, 101 * 4096, 3, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(p + 100 * 4096, 4096, 0);
  int *m = (int *)(p + 100 * 4096) - n;
  m[last] = 1000;
  job.cols = 1000;
  scan(m, rows, pitch);
  printf("%ld %ld\n", job.cols, job.hits);
}
