// Two tables of rows in many layouts. After each run it writes whether some written row overlaps another row.
#include <stdio.h>
#include <stdlib.h>

enum { MOST = 300, WIDTH = 4, CELLS = 1 << 16 };
unsigned cells[CELLS], *to[MOST], *from[MOST];

__attribute__((noinline)) void kernel(unsigned **to, unsigned **from, long m, long n) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < m; i++)
      to[i][j] = to[i][j] * 3 + from[i][j] + 1;
}

static unsigned below(unsigned end) {
  static unsigned seed = 1;
  return ((seed = seed * 1664525u + 1013904223u) >> 8) % end;
}

// Rows that run up, down or in no order, and of which one may be moved next to or onto a row of `near`.
__attribute__((optnone, noinline)) static void lay_out(unsigned **table, unsigned **near, int m) {
  unsigned first = 8 + below(2) * below(20000), pitch = WIDTH * (1 + below(12)), order = below(3);
  for (int i = 0; i < m; i++)
    table[i] = cells + first + pitch * (order == 1 ? m - 1 - i : i);
  for (int i = 1; order == 2 && i < m; i++) {
    unsigned other = below(i + 1), *row = table[i];
    table[i] = table[other], table[other] = row;
  }
  if (below(3) == 0)
    table[below(m)] = near[below(m)] + below(2 * WIDTH + 1) - WIDTH;
}

__attribute__((optnone, noinline)) static int overlap(int m) {
  for (int i = 0; i < m; i++)
    for (int k = 0; k < m; k++)
      if (labs(to[i] - from[k]) < WIDTH || (i != k && labs(to[i] - to[k]) < WIDTH))
        return 1;
  return 0;
}

int main(void) {
  for (int round = 0; round < 1500; round++) {
    volatile long m = 1 + below(round % 8 ? 9 : MOST), n = WIDTH;
    lay_out(to, to, m), lay_out(from, to, m);
    kernel(to, from, m, n);
    puts(overlap(m) ? "overlap" : "apart");
  }
  unsigned digest = 0;
  for (int at = 0; at < CELLS; at++)
    digest = digest * 31 + cells[at];
  printf("%u\n", digest);
}
