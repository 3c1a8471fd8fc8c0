// A stored product is added in the next iteration, and must be rounded first; expect: interchanged
// flags: -ffp-contract=fast -march=x86-64-v3
#include "support.h"

double terms[N * N], results[N];
KERNEL void kernel(long columns, long rows, double *terms, double *results) {
  for (long j = 0; j < columns; j++)
    for (long k = 0; k < rows; k++)
      results[j] = (results[j] + terms[k * columns + j]) * 0.7;
}
int main(void) {
  for (int at = 0; at < N * N; at++)
    terms[at] = at % 113 / 97.0;
  volatile long n = N;
  kernel(n, n, terms, results);
  for (int j = 0; j < N; j++)
    printf("%a\n", results[j]);
}
