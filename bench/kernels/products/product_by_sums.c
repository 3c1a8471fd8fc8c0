// The textbook product, one sum at a time.
#include "../harness/harness.h"
#ifdef BY_BLAS
#include <cblas.h>
#endif

__attribute__((noinline)) void kernel(int m, int n, int p, const double *a, const double *b, double *c) {
#ifndef BY_BLAS
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++) {
            double sum = 0.0;
            for (int k = 0; k < p; k++)
                sum += a[i * p + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
#else
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, p, 1, a, p, b, n, 0, c, n);
#endif
}

int main(int argc, char **argv) {
    int size = read_size(argc, argv, 700);
    int m = depth_or(size + 3), n = cols_or(size + 5), p = rows_or(size);
    double *a = doubles((size_t)m * p), *b = doubles((size_t)p * n), *c = doubles((size_t)m * n);

    kernel(m, n, p, a, b, c);
    hash(c, (size_t)m * n, sizeof *c);
    REPORT(kernel(m, n, p, a, b, c));
}
