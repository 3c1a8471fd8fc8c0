// The textbook product on two-dimensional arrays, as Polly recognises it. bench/products.py sweeps its size.
// limits: cubic
#include "../harness/harness.h"
#ifdef BY_BLAS
#include <cblas.h>
#endif

__attribute__((noinline)) void kernel(int m, int n, const double a[restrict m][n], const double b[restrict n][n],
                                      double c[restrict m][n]) {
#ifndef BY_BLAS
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++)
                c[i][j] += a[i][k] * b[k][j];
#else
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, n, 1, a[0], n, b[0], n, 1, c[0], n);
#endif
}

int main(int argc, char **argv) {
    int size = read_size(argc, argv, 600);
    int m = rows_or(size), n = cols_or(size);
    void *a = doubles((size_t)m * n), *b = doubles((size_t)n * n), *c = doubles((size_t)m * n);

    kernel(m, n, a, b, c);
    hash(c, (size_t)m * n, sizeof(double));
    REPORT(kernel(m, n, a, b, c));
}
