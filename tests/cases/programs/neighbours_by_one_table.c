// Gathers by a table run in a stage of their own, unless the table or its targets are written; expect: interchanged
// when forced: kernel reordered, kernel original
#include <stdio.h>

enum { N = 150 };
float level[2 * N * N], rate[N * N];
int before[N];

__attribute__((noinline)) void kernel(int n, const int *west, const float *from, float *to) {
  for (int y = 0; y < n; y++)
    for (int x = 0; x < n; x++) {
      float here = from[y * n + x] + 2, slope = (from[y * n + west[x]] - here) / here;
      to[y * n + x] = 1 / (1 + slope * slope / (2 + here / 3));
    }
}

static void show(const float *cells) {
  double sum = 0;
  for (int at = 0; at < N * N; at++)
    sum += cells[at] * (at % 13);
  printf("%a\n", sum);
}

int main(void) {
  volatile int n = N;
  for (int at = 0; at < 2 * N * N; at++)
    level[at] = at % 31 / 7.0f;
  for (int x = 0; x < N; x++)
    before[x] = x ? x - 1 : 0;
  kernel(n, before, level, rate);
  show(rate);
  kernel(n, before, level, level + N * N);
  show(level + N * N);
  // One index now reaches the element that was written just before.
  before[77] = N * N + 76;
  kernel(n, before, level, level + N * N);
  show(level + N * N);
  kernel(n, before, level, level);
  show(level);
}
