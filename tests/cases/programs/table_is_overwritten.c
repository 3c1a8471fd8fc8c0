// The nest stores to the table that holds its bounds, or through a pointer that leads there; expect: same-output
// when forced: columns reordered, columns original, knapsack reordered, knapsack original
#include "support.h"

KERNEL void columns(const int *depth, int *out, long n) {
  for (long j = 0; j < n; j++)
    for (long i = 0, end = depth[j]; i < end; i++)
      out[i * N + j + 1] = 40 + (out[i * N + j + 1] + b[i][j]) % 50;
}
KERNEL void knapsack(const int *cost, int *best, long n) {
  for (long money = 0; money < n; money++)
    for (long item = 0; item < n; item++)
      if (money >= cost[item])
        best[(item + 1) * N + money] = (best[item * N + money - cost[item]] + b[item][money]) & 31;
}
KERNEL void next_depth_from_the_sum(int *depth, long n) {
  for (long j = 0; j < n; j++) {
    int sum = 0;
    for (long i = 0; i < depth[j]; i++)
      sum += b[i][j];
    depth[j + 1] = sum % 100;
  }
}
KERNEL void own_depth_shrinks(int *depth, long n) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < depth[j]; i++)
      depth[j] -= b[i][j] & 1;
}
int main(void) {
  // The table lies apart, in the first row of the output, in its last, and just behind that.
  int *tables[] = {c, a[0], a[89], a[100], a[101]};
  for (int n = 0; n < 5; n++) {
    fill();
    for (int j = 0; j < 100; j++)
      tables[n][j] = 90 - j % 7;
    columns(tables[n], a[0], 100);
    report(0);
    for (int j = 0; j < 100; j++)
      tables[n][j] = j % 7;
    knapsack(tables[n], a[0], 100);
    report(0);
  }
  c[0] = 70;
  next_depth_from_the_sum(c, 200);
  own_depth_shrinks(c, 200);
  report(0);
}
