// The records of the row test stay out of the frame of a recursion; expect: same-output
// flags: -O2
// when forced: kernel reordered
#include <stdio.h>

__attribute__((noinline)) double kernel(int n, double **a, double **b, double **c, int depth) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      c[i][j] = 0;
      for (int k = 0; k < n; k++)
        c[i][j] += a[i][k] * b[k][j];
    }
  return depth == 0 ? c[0][0] : kernel(n, c, b, a, depth - 1) / 2 + 1;
}

int main(void) {
  double cells[6][2] = {{1, 2}, {3, 4}, {0, 1}, {1, 0}}, *rows[6];
  for (int i = 0; i < 6; i++)
    rows[i] = cells[i];
  volatile int n = 2;
  printf("%g\n", kernel(n, rows, rows + 2, rows + 4, 20000));
}
