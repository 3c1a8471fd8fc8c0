// Factorisations and triangular solves as people write them. Prints a hash of both results for each size.
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define KERNEL(name) __attribute__((noinline)) void name(int n, const double *a, double *c, double *d)
#define FOR(i, from, to) for (int i = from; i < to; i++)

KERNEL(cholesky_by_rows) {
  FOR(i, 0, n) {
    FOR(j, 0, i) {
      double rest = c[i * n + j];
      FOR(k, 0, j) rest -= c[i * n + k] * c[j * n + k];
      c[i * n + j] = rest / c[j * n + j];
    }
    double rest = c[i * n + i];
    FOR(k, 0, i) rest -= c[i * n + k] * c[i * n + k];
    c[i * n + i] = sqrt(rest);
  }
}

// LLVM sets the first column apart, which has no terms.
KERNEL(cholesky_by_columns) {
  FOR(j, 0, n) {
    double rest = c[j * n + j];
    FOR(k, 0, j) rest -= c[j * n + k] * c[j * n + k];
    c[j * n + j] = sqrt(rest);
    FOR(i, j + 1, n) {
      double sum = c[i * n + j];
      FOR(k, 0, j) sum -= c[i * n + k] * c[j * n + k];
      c[i * n + j] = sum / c[j * n + j];
    }
  }
}

// The sum ends in one of two stores, so it has no home.
KERNEL(cholesky_with_a_branch) {
  FOR(i, 0, n) FOR(j, i, n) {
    double rest = a[i * n + j];
    FOR(k, 0, i) rest -= c[i * n + k] * c[j * n + k];
    if (i == j)
      c[i * n + i] = sqrt(rest);
    else
      c[j * n + i] = rest / c[i * n + i];
  }
}

KERNEL(cholesky_by_updates) {
  FOR(j, 0, n) {
    FOR(k, 0, j) FOR(i, j, n) c[j * n + i] -= c[k * n + i] * c[k * n + j];
    c[j * n + j] = sqrt(c[j * n + j]);
    FOR(i, j + 1, n) c[j * n + i] /= c[j * n + j];
  }
}

KERNEL(lu_by_sums) {
  FOR(i, 0, n) {
    FOR(j, 0, i) {
      double rest = c[i * n + j];
      FOR(k, 0, j) rest -= c[i * n + k] * c[k * n + j];
      c[i * n + j] = rest / c[j * n + j];
    }
    FOR(j, i, n) {
      double rest = c[i * n + j];
      FOR(k, 0, i) rest -= c[i * n + k] * c[k * n + j];
      c[i * n + j] = rest;
    }
  }
}

KERNEL(lu_into_two_matrices) {
  FOR(i, 0, n) {
    FOR(j, i, n) {
      double sum = 0;
      FOR(k, 0, i) sum += d[i * n + k] * c[k * n + j];
      c[i * n + j] = a[i * n + j] - sum;
    }
    FOR(j, i + 1, n) {
      double sum = 0;
      FOR(k, 0, i) sum += d[j * n + k] * c[k * n + i];
      d[j * n + i] = (a[j * n + i] - sum) / c[i * n + i];
    }
  }
}

// The factor is stored nowhere, and its element is overwritten.
KERNEL(elimination) {
  FOR(k, 0, n - 1) FOR(i, k + 1, n) {
    const double factor = c[i * n + k] / c[k * n + k];
    FOR(j, k, n) c[i * n + j] -= factor * c[k * n + j];
    d[i] -= factor * d[k];
  }
}

KERNEL(substitution) {
  FOR(i, 0, n) FOR(j, 0, n) {
    double rest = d[i * n + j];
    FOR(k, 0, i) rest -= a[i * n + k] * c[k * n + j];
    c[i * n + j] = rest / a[i * n + i];
  }
}

// The last row is finished first.
KERNEL(back_substitution) {
  const int sides = n - n / 4;
  for (int k = n - 1; k >= 0; k--) {
    FOR(j, 0, sides) c[k * sides + j] /= a[k * n + k];
    FOR(i, 0, k) FOR(j, 0, sides) c[i * sides + j] -= a[i * n + k] * c[k * sides + j];
  }
}

static double *dominant_matrix(int n, int seed) {
  double *matrix = malloc(sizeof(double) * n * n);
  FOR(at, 0, n * n) matrix[at] = (at * seed % 97 - 48) / 101.0 + (at % (n + 1) ? 0 : n);
  return matrix;
}

static unsigned long hash(const unsigned char *bytes, long count) {
  unsigned long result = 0;
  while (count--)
    result = result * 1000003 + *bytes++;
  return result;
}

static void run(const char *name, void kernel(int, const double *, double *, double *)) {
  // Around the edges of a block, and beyond one along the side that the terms do not bound.
  const int sizes[] = {0, 1, 2, 9, 47, 48, 49, 57, 97, 203};
  FOR(at, 0, 10) {
    const int n = sizes[at];
    double *a = dominant_matrix(n, 5), *c = dominant_matrix(n, 7), *d = dominant_matrix(n, 11);
    kernel(n, a, c, d);
    printf("%s %d: %lx %lx\n", name, n, hash((void *)c, 8 * n * n), hash((void *)d, 8 * n * n));
    free(a), free(c), free(d);
  }
}
#define RUN(name) run(#name, name)

int main(void) {
  RUN(cholesky_by_rows), RUN(cholesky_by_columns), RUN(cholesky_with_a_branch), RUN(cholesky_by_updates);
  RUN(lu_by_sums), RUN(lu_into_two_matrices), RUN(elimination), RUN(substitution), RUN(back_substitution);
}
