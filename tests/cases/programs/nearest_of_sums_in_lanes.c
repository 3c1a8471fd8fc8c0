// Sums along rows run in lanes, and the first of the least is still the winner; expect: interchanged
#include <math.h>
#include <stdio.h>

enum { ROWS = 45, COLS = 40 };
double centres[ROWS * COLS], point[COLS];

__attribute__((noinline)) long kernel(long rows, long cols, const double *all, const double *one, double *least) {
  long nearest = -1;
  double best = INFINITY;
  for (long i = 0; i < rows; i++) {
    double sum = 0;
    for (long k = 0; k < cols; k++)
      sum += (all[i * cols + k] - one[k]) * (all[i * cols + k] - one[k]);
    if (sum < best)
      best = sum, nearest = i;
  }
  *least = best;
  return nearest;
}

int main(void) {
  volatile long cols = COLS;
  for (int at = 0; at < ROWS * COLS; at++)
    centres[at] = at == 5 ? NAN : at % (7 * COLS) % 23 / 9.0;
  for (volatile long rows = 0; rows <= ROWS; rows += 9) {
    for (int k = 0; k < COLS; k++)
      point[k] = centres[rows / 2 * COLS + k + 6] + 0.1;
    double least;
    long nearest = kernel(rows, cols, centres, point, &least);
    printf("%ld %a\n", nearest, least);
  }
}
