// A table ends at an unreadable page, right behind the last entry that the nest loads; expect: same-output
// when forced: whole reordered
#include "support.h"

#define COLUMN(length)                                                                                                 \
  for (long i = 0; i < (length); i++)                                                                                  \
  a[i][j] += b[i][j]

KERNEL void whole(const int *depth, long n) {
  for (long j = 0; j < n; j++)
    COLUMN(depth[j]);
}
KERNEL void until_a_long_row(const int *depth, long n, long room) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < depth[j]; i++) {
      if (i >= room)
        return;
      a[i][j] += b[i][j];
    }
}
KERNEL void until_a_mark(const int *depth, long n) {
  for (long j = 0; j < n && depth[j] >= 0; j++)
    COLUMN(depth[j]);
}
KERNEL void first_rows(const int *depth, long n, long known) {
  for (long j = 0; j < n; j++)
    COLUMN(j < known ? depth[j] : 3);
}
KERNEL void row_before(const int *depth, long n) {
  for (long j = 0; j < n; j++)
    COLUMN(j > 0 ? depth[j - 1] : 0);
}
KERNEL void flagged_rows(const int *depth, long n) {
  for (long j = 0; j < n; j++)
    if (c[j])
      COLUMN(depth[j]);
}
KERNEL void in_rounds(const int *depth, long n, long rounds) {
  for (long round = 0; round < rounds; round++)
    for (long j = 0; j < n; j++)
      COLUMN(depth[j] - round);
}
KERNEL void up_to_the_diagonal(const int *cost, long n, long rows) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < rows && i <= j; i++)
      if (j >= cost[i])
        a[i][j] += b[i][j - cost[i]];
}
KERNEL void second_table(const int *depth, const int *width, long n) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < depth[j]; i++)
      for (long k = 0; k < width[j]; k++)
        a[i][j] = a[i][j] / 2 + b[k][j];
}
KERNEL void table_in_a_ragged_loop(const int *depth, const int *cost, long n) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < depth[j]; i++)
      if (j >= cost[i])
        a[i][j] += b[i][j - cost[i]];
}
int main(void) {
  enum { KNOWN = 100 };
  int *depth = at_page_end(KNOWN * sizeof(int)), *first = (int *)((char *)at_page_end(1 << 16)), some[N] = {0};
  mprotect(first, 4096, PROT_NONE);
  first += 1024;
  for (int j = 0; j < KNOWN; j++)
    c[j] = 1, some[j] = first[j] = depth[j] = 70 + j % 31;
  fill();
  whole(depth, KNOWN);
  whole(depth + KNOWN, 0);
  first_rows(depth, N, KNOWN);
  row_before(depth, KNOWN + 1);
  row_before(first, KNOWN);
  flagged_rows(depth, N);
  in_rounds(depth, KNOWN, 2);
  in_rounds(depth, N, 0);
  up_to_the_diagonal(depth, KNOWN, N);
  second_table(some, depth, N);
  table_in_a_ragged_loop(some, depth, N);
  depth[KNOWN - 1] = N + 1;
  until_a_long_row(depth, N, N);
  depth[KNOWN - 1] = -1;
  until_a_mark(depth, N);
  report(0);
}
