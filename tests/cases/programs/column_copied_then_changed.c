// A copy of a column stands for the column only while that is unchanged, and as far as it goes; expect: interchanged
// when forced: moments reordered
#include "support.h"

KERNEL void kernel_moments(int rows, int cols, const int *from, int *out) {
  for (int j = 0; j < cols; j++) {
    int *column = malloc(rows * sizeof *column), sum = 0, spread = 0;
    for (int i = 0; i < rows; i++)
      column[i] = from[i * cols + j] - 5;
    for (int i = 0; i < rows; i++)
      sum += column[i];
    for (int i = 1; i < rows; i++)
      spread += abs(column[rows - i] * rows - sum) & i;
    out[j] = spread;
    free(column);
  }
}

KERNEL void reversed(int rows, int cols, int *matrix) {
  int column[N];
  for (int j = 0; j < cols; j++) {
    for (int i = 0; i < rows; i++)
      column[i] = matrix[i * cols + j];
    for (int i = 0; i < rows; i++)
      matrix[i * cols + j] = column[rows - 1 - i] + i;
  }
}

// The elements behind `filled` are from before the nest.
KERNEL void partly(int rows, int filled, int cols, const int *restrict from, int *restrict out) {
  int column[N];
  memset(column, 1, sizeof column);
  for (int j = 0; j < cols; j++) {
    for (int i = 0; i < filled; i++)
      column[i] = from[i * cols + j];
    unsigned sum = 0;
    for (int i = 0; i < rows; i++)
      sum = 3 * sum + column[i];
    out[j] = sum;
  }
}

int main(void) {
  volatile int n = N;
  fill();
  kernel_moments(n, n, a[0], c);
  kernel_moments(n, n, b[0], b[3] + 1);
  reversed(n, n, a[0]);
  report(0);
  for (int filled = N - 1; filled <= N; filled++) {
    partly(n, filled, n, a[0], c);
    report(filled);
  }
}
