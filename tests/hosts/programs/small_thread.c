// A thread with 16 KiB of stack runs a nest with slots, and one on shuffled rows.
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

enum { ROWS = 2000, COLS = 5000, WIDTH = 64 };
unsigned grid[64][COLS], sums[COLS], values[ROWS][WIDTH], *rows[ROWS];

__attribute__((noinline)) void with_slots(long n) {
  for (long j = 0; j < n; j++) {
    unsigned sum = 0;
    for (long i = 0; i < 64; i++)
      sum = sum * 3 + grid[i][j];
    sums[j] += sum;
  }
}

__attribute__((noinline)) void with_rows(unsigned **table, long m, long n) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < m; i++)
      table[i][j] = table[i][j] * 3 + i;
}

static void *work(void *unused) {
  volatile long cols = COLS, few = 150, many = ROWS, width = WIDTH;
  with_slots(cols);
  with_rows(rows, few, width);
  with_rows(rows, many, width);
  return unused;
}

int main(void) {
  for (int n = 0; n < 64 * COLS; n++)
    grid[n / COLS][n % COLS] = n;
  for (int i = 0; i < ROWS; i++)
    rows[i] = values[i * 77 % ROWS];
  pthread_attr_t small;
  pthread_t thread;
  pthread_attr_init(&small);
  // Some systems allow no stack so small, and keep their default.
  pthread_attr_setstacksize(&small, 16 << 10);
  if (pthread_create(&thread, &small, work, NULL) || pthread_join(thread, NULL))
    abort();
  printf("%u %u\n", sums[COLS - 1], values[77][5]);
}
