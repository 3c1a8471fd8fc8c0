// A product of complex numbers, each a pair of a real and an imaginary part.
#include "../harness/harness.h"
#ifdef BY_BLAS
#include <cblas.h>
#endif

typedef struct {
    double re, im;
} Complex;

__attribute__((noinline)) void kernel(int m, int n, int p, const Complex *a, const Complex *b, Complex *c) {
#ifndef BY_BLAS
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++) {
            Complex sum = {0.0, 0.0};
            for (int k = 0; k < p; k++) {
                Complex x = a[i * p + k], y = b[k * n + j];
                sum.re += x.re * y.re - x.im * y.im;
                sum.im += x.re * y.im + x.im * y.re;
            }
            c[i * n + j] = sum;
        }
#else
    Complex one = {1.0, 0.0}, zero = {0.0, 0.0};
    cblas_zgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, p, &one, a, p, b, n, &zero, c, n);
#endif
}

int main(int argc, char **argv) {
    int size = read_size(argc, argv, 400);
    int m = depth_or(size + 3), n = cols_or(size + 5), p = rows_or(size);
    void *a = doubles((size_t)2 * m * p), *b = doubles((size_t)2 * p * n), *c = doubles((size_t)2 * m * n);

    kernel(m, n, p, a, b, c);
    hash(c, (size_t)2 * m * n, sizeof(double));
    REPORT(kernel(m, n, p, a, b, c));
}
