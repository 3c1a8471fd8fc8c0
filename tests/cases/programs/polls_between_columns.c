// A call that a counter decides on changes the matrix or its sizes, or never returns; expect: same-output
// by default: by_remainder distributed, by_countdown distributed
// when forced: by_remainder reordered, by_countdown reordered, behind_a_guard reordered, at_the_top reordered
// when forced: two_polls reordered, with_a_list reordered
#include "support.h"
#include <setjmp.h>

long height, last_poll;
jmp_buf escape;

KERNEL int poll(long j) {
  a[j % 50][(j + 1) % N] += c[(j + N - 1) % N] % 7 + 1;
  height = 200 + j % 9;
  if (j >= last_poll)
    longjmp(escape, 1);
  return j % 5;
}

#define COLUMN(column)                                                                                                 \
  int sum = 0;                                                                                                         \
  for (long i = 0; i < height; i++)                                                                                    \
    sum += m[i * N + (column)];                                                                                        \
  out[j] = sum

KERNEL void by_remainder(const int *m, int *out, long cols, long period) {
  for (long j = 0; j < cols; j++) {
    COLUMN(j);
    if (j % period == 0)
      poll(j);
  }
}

// The call also says how long the next wait is.
KERNEL void by_countdown(const int *m, int *out, long cols, long period) {
  for (long j = 0, left = period; j < cols; j++) {
    COLUMN(j);
    if (--left == 0)
      left = period + poll(j);
  }
}

KERNEL void behind_a_guard(const int *m, int *out, long cols, long period) {
  for (long j = 0; j < cols; j++) {
    COLUMN(j);
    if (sum > 1000 * period && period != 0 && (j + LONG_MIN) % period == 0)
      poll(j);
  }
}

KERNEL void at_the_top(const int *m, int *out, long cols, long period) {
  for (long j = 0; j < cols; j++) {
    if (period && j % period == 3 && poll(j) == 4)
      break;
    COLUMN(j);
  }
}

// The count wraps round in eight bits.
KERNEL void two_polls(const int *m, int *out, long cols, long period) {
  uint8_t ticks = 200;
  for (long j = 0; j < cols; j++) {
    if ((j & 63) == 63)
      poll(j);
    COLUMN(j);
    if ((ticks += 3) == (uint8_t)period)
      poll(j + 1);
  }
}

KERNEL void with_a_list(const int *m, int *out, long cols, const long *picked) {
  for (long j = 0; j < cols; j++) {
    long column = picked ? picked[j] : j;
    COLUMN(column);
    if (j % 100 == 0)
      poll(j);
  }
}

static void run(void (*kernel)(const int *, int *, long, long), long period, long last) {
  fill();
  height = 200, last_poll = last;
  if (!setjmp(escape))
    kernel(*a, c, N, period);
  report(height);
}

int main(void) {
  long periods[] = {1, 5, 6, 7, 64, 255, 256, 5000, -20};
  for (long last = 100; last <= 1000; last += 900) {
    for (int at = 0; at < 9; at++) {
      run(by_remainder, periods[at], last);
      run(by_countdown, periods[at], last);
      run(behind_a_guard, periods[at], last);
      run(at_the_top, periods[at], last);
      run(two_polls, periods[at], last);
    }
    run(behind_a_guard, 0, last);
    run(at_the_top, 0, last);
  }
  long picked[N];
  for (int j = 0; j < N; j++)
    picked[j] = j * 7 % N;
  with_a_list(*a, c, N, 0);
  with_a_list(*a, *b, N, picked);
  // No sum is large enough for the division that would overflow.
  memset(a, 0x80, sizeof a), height = 1;
  behind_a_guard(*a, c, N, -1);
  report(0);
}
