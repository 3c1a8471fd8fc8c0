// Forward substitution for many right-hand sides, which are the columns of x.
// limits: cubic
#include "../harness/harness.h"
#ifdef BY_BLAS
#include <cblas.h>
#endif

__attribute__((noinline)) void kernel(int n, int sides, const double *lower, double *x) {
#ifndef BY_BLAS
    for (int i = 0; i < n; i++) {
        for (int k = 0; k < i; k++)
            for (int j = 0; j < sides; j++)
                x[i * sides + j] -= lower[i * n + k] * x[k * sides + j];
        for (int j = 0; j < sides; j++)
            x[i * sides + j] /= lower[i * n + i];
    }
#else
    cblas_dtrsm(CblasRowMajor, CblasLeft, CblasLower, CblasNoTrans, CblasNonUnit, n, sides, 1, lower, n, x, sides);
#endif
}

int main(int argc, char **argv) {
    int size = read_size(argc, argv, 700);
    int n = cols_or(size), sides = rows_or(size + 5);
    double *lower = dominant_matrix(n), *given = doubles((size_t)n * sides), *x = doubles((size_t)n * sides);
    size_t bytes = (size_t)n * sides * sizeof *x;

    kernel(n, sides, lower, memcpy(x, given, bytes));
    hash(x, (size_t)n * sides, sizeof *x);
    REPORT(kernel(n, sides, lower, memcpy(x, given, bytes)));
}
