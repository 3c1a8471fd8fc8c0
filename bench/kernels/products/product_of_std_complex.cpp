// A product of `std::complex`, each of whose terms is tested for NaN.
#include "../harness/harness.h"
#include <complex>
#ifdef BY_BLAS
#include <cblas.h>
#endif

using Complex = std::complex<double>;

extern "C" __attribute__((noinline)) void kernel(int m, int n, int p, const Complex *a, const Complex *b, Complex *c) {
#ifndef BY_BLAS
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++) {
            Complex sum = 0.0;
            for (int k = 0; k < p; k++)
                sum += a[i * p + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
#else
    Complex one = 1.0, zero = 0.0;
    cblas_zgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, p, &one, a, p, b, n, &zero, c, n);
#endif
}

static Complex *complexes(size_t count) { return reinterpret_cast<Complex *>(doubles(2 * count)); }

int main(int argc, char **argv) {
    int size = read_size(argc, argv, 400);
    int m = depth_or(size + 3), n = cols_or(size + 5), p = rows_or(size);
    Complex *a = complexes((size_t)m * p), *b = complexes((size_t)p * n), *c = complexes((size_t)m * n);

    kernel(m, n, p, a, b, c);
    hash(c, (size_t)2 * m * n, sizeof(double));
    REPORT(kernel(m, n, p, a, b, c));
}
