// Adds A times its transpose to the lower triangle of C. A is stored by columns, as BLAS has it.
// limits: cubic
#include "harness/harness.h"

__attribute__((noinline)) void kernel(int n, int m, double a[m][n], double c[n][n]) {
#ifndef BY_HAND
    for (int i = 0; i < n; i++)
        for (int j = 0; j <= i; j++)
            for (int k = 0; k < m; k++)
                c[i][j] += a[k][i] * a[k][j];
#else
    for (int i = 0; i < n; i++)
        for (int k = 0; k < m; k++)
            for (int j = 0; j <= i; j++)
                c[i][j] += a[k][i] * a[k][j];
#endif
}

int main(int argc, char **argv) {
    int size = read_size(argc, argv, 400);
    int m = rows_or(2 * size), n = cols_or(size);
    void *a = doubles((size_t)m * n), *c = doubles((size_t)n * n);

    kernel(n, m, a, c);
    hash(c, (size_t)n * n, sizeof(double));
    REPORT(kernel(n, m, a, c));
}
