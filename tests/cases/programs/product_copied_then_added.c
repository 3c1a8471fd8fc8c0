// A work array holds products that a later loop adds, and they must be rounded first; expect: interchanged
// flags: -ffp-contract=fast -march=x86-64-v3
#include "support.h"

double left[N][N], right[N][N], results[N][N];
KERNEL void kernel(int n) {
  for (int j = 0; j < n; j++) {
    double work[N];
    for (int i = 0; i < n; i++)
      work[i] = left[i][j] * right[i][j];
    for (int i = 0; i < n; i++)
      results[i][j] += work[n - 1 - i];
  }
}
int main(void) {
  fill();
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      left[i][j] = a[i][j] / 97.0, right[i][j] = b[i][j] / 89.0, results[i][j] = -0.3;
  volatile int n = N;
  kernel(n);
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      printf("%a\n", results[i][j]);
}
