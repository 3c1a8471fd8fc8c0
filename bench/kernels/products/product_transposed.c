// A product of two transposed operands, scaled and blended into the result after each sum.
#include "../harness/harness.h"
#ifdef BY_BLAS
#include <cblas.h>
#endif

// a is p x m, b is n x p, c is m x n.
__attribute__((noinline)) void kernel(int m, int n, int p, double alpha, const double *a, const double *b, double beta,
                                      double *c) {
#ifndef BY_BLAS
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++) {
            double sum = 0.0;
            for (int k = 0; k < p; k++)
                sum += a[k * m + i] * b[j * p + k];
            c[i * n + j] = alpha * sum + beta * c[i * n + j];
        }
#else
    cblas_dgemm(CblasRowMajor, CblasTrans, CblasTrans, m, n, p, alpha, a, m, b, p, beta, c, n);
#endif
}

int main(int argc, char **argv) {
    int size = read_size(argc, argv, 600);
    int m = depth_or(size + 3), n = cols_or(size + 5), p = rows_or(size);
    double *a = doubles((size_t)m * p), *b = doubles((size_t)p * n), *c = doubles((size_t)m * n);

    kernel(m, n, p, 0.75, a, b, 0.5, c);
    hash(c, (size_t)m * n, sizeof *c);
    REPORT(kernel(m, n, p, 0.75, a, b, 0.5, c));
}
