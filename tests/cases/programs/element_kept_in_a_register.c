// What LLVM hands to the next iteration is loaded again only if it is still there; expect: interchanged
// when forced: relax skewed, solve reordered
#include "support.h"

double grid[N][N], unknowns[N];

KERNEL void kernel_relax(double g[N][N]) {
  for (int i = 1; i < N - 1; i++)
    for (int j = 1; j < N - 1; j++)
      g[i][j] = (g[i - 1][j - 1] + g[i - 1][j] + g[i - 1][j + 1] + g[i][j - 1] + g[i][j] + g[i][j + 1] + g[i + 1][j]) / 7;
}

// The element that `old` came from has been overwritten.
KERNEL void overwritten(double g[N][N]) {
  for (int i = 1; i < N - 1; i++) {
    double old = g[i][0];
    for (int j = 1; j < N - 1; j++) {
      double next = g[i][j];
      g[i][j] = (old + g[i][j - 1] + g[i - 1][j + 1]) / 3;
      old = next;
    }
  }
}

// The first value comes from another element.
KERNEL void wrapped(double g[N][N]) {
  for (int i = 1; i < N - 1; i++) {
    double left = g[i - 1][N - 2];
    for (int j = 1; j < N - 1; j++)
      g[i][j] = left = (left + g[i - 1][j + 1]) / 3;
  }
}

// Behind a loop that is empty, `last` is no element of it.
KERNEL void sometimes_empty(double g[N][N]) {
  for (int i = 1; i < N - 1; i++) {
    for (int j = 1; j < N - 1; j++)
      g[i][j] = (g[i - 1][j - 1] + g[i - 1][j] + g[i - 1][j + 1] + g[i][j - 1] + g[i][j] + g[i][j + 1] + g[i + 1][j]) / 7;
    unsigned last = b[i][20], sum = 0;
    for (int j = 21; j < i; j++) {
      sum += last * b[i][j];
      last = b[i][j];
    }
    c[i] = last;
    a[i][0] = sum;
  }
}

KERNEL void kernel_solve(int n, double g[N][N], double *x, const double *right) {
  for (int i = 0; i < n; i++) {
    x[i] = right[i];
    for (int j = 0; j < i; j++)
      x[i] -= g[i][j] * x[j];
    x[i] /= 1e5 + g[i][i];
  }
}

int main(void) {
  fill();
  for (int n = 0; n < N * N; n++)
    grid[n / N][n % N] = a[n / N][n % N];
  kernel_relax(grid);
  overwritten(grid);
  wrapped(grid);
  sometimes_empty(grid);
  volatile int n = N - 3;
  kernel_solve(n, grid, unknowns, grid[5]);
  memcpy(a, grid[N / 2], sizeof a - sizeof grid[0]);
  memcpy(b, unknowns, sizeof unknowns);
  report(0);
}
