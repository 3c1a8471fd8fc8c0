// Pairs run in lanes without their diagonal, where a root or a quotient would raise a flag; expect: interchanged
// flags: -ffp-contract=off
// by default: kernel_ reordered
#include "support.h"
#include <fenv.h>

enum { BODIES = 203 };

KERNEL void kernel_forces(long n, const double *restrict place, double *restrict force, double floor) {
  for (long i = 0; i < n; i++) {
    double sum = 0;
    for (long j = 0; j < n; j++)
      if (i != j) {
        double gap = place[j] - place[i];
        sum += gap / sqrt(gap * gap - floor);
      }
    force[i] = sum;
  }
}

KERNEL void kernel_jacobi(long n, const double *matrix, const double *last, double *next) {
  for (long i = 0; i < n; i++) {
    double sum = 0;
    for (long j = 0; j < n; j++)
      if (j != i)
        sum += matrix[i * n + j] * last[j];
    next[i] = (1 - sum) / matrix[i * n + i];
  }
}

static void print(const double *numbers, long n) {
  int flags = fetestexcept(FE_INVALID | FE_DIVBYZERO), code = errno, lost = 0;
  double total = 0;
  for (long i = 0; i < n; i++)
    isnan(numbers[i]) ? lost++ : (total += numbers[i] * (i + 1));
  printf("%a, %d NaNs, flags %d, errno %d\n", total, lost, flags, code);
  feclearexcept(FE_ALL_EXCEPT), errno = 0;
}

int main(void) {
  static double matrix[BODIES * BODIES], out[BODIES];
  double *place = at_page_end(sizeof out);
  for (int n = 0; n < BODIES * BODIES; n++)
    matrix[n] = 1 + n % 13, place[n % BODIES] = n % BODIES * (n % BODIES + 1.0);
  print(out, 0);
  // Only the last floor makes a root off the diagonal fail.
  const double floors[] = {0, 1, 5};
  for (volatile int at = 0; at < 3; at++) {
    kernel_forces(BODIES - at, place + at % 2, out, floors[at]), print(out, BODIES);
    kernel_jacobi(BODIES - at, matrix, place + at, out), print(out, BODIES);
  }
  kernel_forces(1, place + BODIES, out, 0), print(out, 1);
}
