// The lower triangle of a matrix times its own transpose.
// limits: cubic
#include "../harness/harness.h"
#ifdef BY_BLAS
#include <cblas.h>
#endif

__attribute__((noinline)) void kernel(int n, int p, const double *a, double *c) {
#ifndef BY_BLAS
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++) {
            double sum = 0.0;
            for (int k = 0; k < p; k++)
                sum += a[i * p + k] * a[j * p + k];
            c[i * n + j] = sum;
        }
#else
    cblas_dsyrk(CblasRowMajor, CblasLower, CblasNoTrans, n, p, 1, a, p, 0, c, n);
#endif
}

int main(int argc, char **argv) {
    int size = read_size(argc, argv, 800);
    int n = cols_or(size + 5), p = rows_or(size);
    double *a = doubles((size_t)n * p), *c = doubles((size_t)n * n);

    kernel(n, p, a, c);
    hash(c, (size_t)n * n, sizeof *c);
    REPORT(kernel(n, p, a, c));
}
