// LU factorisation without pivoting. Each step updates all that lies below and to the right of it.
// limits: square, cubic
#include "../harness/harness.h"

__attribute__((noinline)) void kernel(int n, double *a) {
#ifndef BY_BLAS
    for (int k = 0; k < n; k++)
        for (int i = k + 1; i < n; i++) {
            double factor = a[i * n + k] / a[k * n + k];
            a[i * n + k] = factor;
            for (int j = k + 1; j < n; j++)
                a[i * n + j] -= factor * a[k * n + j];
        }
#else
    // This also searches for pivots, and finds them all on the diagonal.
    extern void dgetrf_(int *rows, int *cols, double *a, int *pitch, int *pivots, int *status);
    int pivots[n + 1], status;
    dgetrf_(&n, &n, a, &n, pivots, &status);
#endif
}

int main(int argc, char **argv) {
    int n = read_size(argc, argv, 800);
    double *given = dominant_matrix(n), *a = doubles((size_t)n * n);
    size_t bytes = (size_t)n * n * sizeof *a;

    kernel(n, memcpy(a, given, bytes));
    hash(a, (size_t)n * n, sizeof *a);
    REPORT(kernel(n, memcpy(a, given, bytes)));
}
