// Triangular and symmetric products, and solves by columns, at sizes that cut the blocks anywhere; expect: interchanged
// by default: kernel_ packed, kernel_ reordered
#include "support.h"

#define T(i, k) t[(i) * n + (k)]
#define X(i, j) x[(i) * n + (j)]
#define Y(i, j) y[(i) * n + (j)]
#define PARAMETERS int n, int count, double scale, int has_diagonal, const double *t, const double *y, double *x

// Each element is an operand of those before it, and then becomes a result itself.
KERNEL void kernel_spread(PARAMETERS) {
  for (int v = 0; v < count; v++)
    for (int k = 0; k < n; k++) {
      double own = scale * X(v, k);
      for (int i = 0; i < k; i++)
        X(v, i) += own * T(k, i);
      X(v, k) = own * T(k, k);
    }
}

// The same with whole rows, which a setting scales behind their use.
KERNEL void kernel_spread_rows(PARAMETERS) {
  for (int k = 0; k < n; k++) {
    for (int i = 0; i < k; i++) {
      double factor = scale * T(k, i);
      for (int j = 0; j < count; j++)
        X(i, j) += factor * X(k, j);
    }
    if (has_diagonal)
      for (int j = 0; j < count; j++)
        X(k, j) *= scale;
  }
}

// A row is scaled, and then takes the rows that are yet to be.
KERNEL void kernel_gather_rows(PARAMETERS) {
  for (int i = 0; i < n; i++) {
    double own = T(i, i);
    for (int j = 0; j < count; j++)
      X(i, j) *= own;
    for (int k = i + 1; k < n; k++) {
      double factor = T(i, k);
      for (int j = 0; j < count; j++)
        X(i, j) += factor * X(k, j);
    }
  }
}

// One pass over a triangle serves it and its mirror image.
KERNEL void kernel_mirror(PARAMETERS) {
  for (int v = 0; v < count; v++)
    for (int i = 0; i < n; i++) {
      double own = scale * Y(v, i), sum = 0;
      for (int k = 0; k < i; k++) {
        X(v, k) += own * T(i, k);
        sum += Y(v, k) * T(i, k);
      }
      X(v, i) = own * T(i, i) + scale * sum;
    }
}

// The innermost loop runs down a column of the triangle.
KERNEL void kernel_solve_by_columns(PARAMETERS) {
  for (int v = 0; v < count; v++)
    for (int k = 0; k < n; k++) {
      X(v, k) /= T(k, k);
      for (int i = k + 1; i < n; i++)
        X(v, i) -= X(v, k) * T(k, i);
    }
}

// A finished row is scaled once the others have used it.
KERNEL void kernel_solve_then_scale(PARAMETERS) {
  for (int k = 0; k < n; k++) {
    for (int i = k + 1; i < n; i++)
      for (int j = 0; j < count; j++)
        X(i, j) -= T(k, i) * X(k, j);
    for (int j = 0; j < count; j++)
      X(k, j) *= scale;
  }
}

// The sum reads what the update has just written.
KERNEL void mirror_of_its_results(PARAMETERS) {
  for (int v = 0; v < count; v++)
    for (int i = 0; i < n; i++) {
      double own = scale * Y(v, i), sum = 0;
      for (int k = 0; k < i; k++) {
        X(v, k) += own * T(i, k);
        sum += X(v, k) * T(i, k);
      }
      X(v, i) = own + scale * sum;
    }
}

// The update reads the sum so far.
KERNEL void update_by_the_sum(PARAMETERS) {
  for (int v = 0; v < count; v++)
    for (int i = 0; i < n; i++) {
      double sum = 1;
      for (int k = 0; k < i; k++) {
        X(v, k) += sum * T(i, k);
        sum += Y(v, k) * T(i, k);
      }
      X(v, i) = sum;
    }
}

// The element behind the diagonal is overwritten before it is an operand.
KERNEL void spread_one_ahead(PARAMETERS) {
  for (int v = 0; v < count; v++)
    for (int k = 0; k < n - 1; k++) {
      double own = scale * X(v, k);
      for (int i = 0; i < k; i++)
        X(v, i) += own * T(k, i);
      X(v, k + 1) = own * T(k, k);
    }
}

enum { LARGEST = 301 };
double t[LARGEST * LARGEST], x[LARGEST * LARGEST], y[LARGEST * LARGEST];

int main(void) {
  static void (*const all[])(PARAMETERS) = {kernel_spread,         kernel_spread_rows,      kernel_gather_rows,
                                            kernel_mirror,         kernel_solve_by_columns, kernel_solve_then_scale,
                                            mirror_of_its_results, update_by_the_sum,       spread_one_ahead};
  static const int sizes[] = {1, 2, 25, 48, 49, 130, LARGEST};
  for (int size = 0; size < 7; size++)
    for (int which = 0; which < 9; which++) {
      int n = sizes[size];
      for (int at = 0; at < n * n; at++) {
        t[at] = at / n == at % n ? 1 + at % 7 / 9.0 : (at % 101 - 50) / 997.0;
        x[at] = at % 89 / 13.0, y[at] = at % 83 / 17.0;
      }
      all[which](n, n - n / 8, 0.9, size % 2, t, y, x);
      uint64_t digest = 0, bits;
      for (int at = 0; at < n * n; at++)
        memcpy(&bits, &x[at], sizeof bits), digest = (digest ^ bits ^ digest >> 29) * 0x100000001b3u;
      printf("%d %d %016llx\n", n, which, (unsigned long long)digest);
    }
}
