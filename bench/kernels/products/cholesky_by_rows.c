// Cholesky factorisation row by row. Each element needs a dot product of two rows that are already done.
// limits: square, cubic
#include "../harness/harness.h"
#include <math.h>

__attribute__((noinline)) void kernel(int n, double *a) {
#ifndef BY_BLAS
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < i; j++) {
            double rest = a[i * n + j];
            for (int k = 0; k < j; k++)
                rest -= a[i * n + k] * a[j * n + k];
            a[i * n + j] = rest / a[j * n + j];
        }
        double rest = a[i * n + i];
        for (int k = 0; k < i; k++)
            rest -= a[i * n + k] * a[i * n + k];
        a[i * n + i] = sqrt(rest);
    }
#else
    extern void dpotrf_(const char *triangle, int *n, double *a, int *pitch, int *status, size_t letters);
    int status;
    dpotrf_("U", &n, a, &n, &status, 1);
#endif
}

int main(int argc, char **argv) {
    int n = read_size(argc, argv, 900);
    double *given = dominant_matrix(n), *a = doubles((size_t)n * n);
    size_t bytes = (size_t)n * n * sizeof *a;

    kernel(n, memcpy(a, given, bytes));
    hash(a, (size_t)n * n, sizeof *a);
    REPORT(kernel(n, memcpy(a, given, bytes)));
}
