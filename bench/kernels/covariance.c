// Covariance matrix of centred samples: upper triangle, then mirrored.
// limits: cubic
#include "harness/harness.h"

__attribute__((noinline)) void kernel(int n, int m, const double *restrict data, double *restrict cov) {
#ifndef BY_HAND
    for (int i = 0; i < m; i++)
        for (int j = i; j < m; j++) {
            double sum = 0.0;
            for (int k = 0; k < n; k++)
                sum += data[k * m + i] * data[k * m + j];
            cov[i * m + j] = sum / (n - 1);
            cov[j * m + i] = cov[i * m + j];
        }
#else
    for (int i = 0; i < m; i++) {
        for (int j = i; j < m; j++)
            cov[i * m + j] = 0.0;
        for (int k = 0; k < n; k++)
            for (int j = i; j < m; j++)
                cov[i * m + j] += data[k * m + i] * data[k * m + j];
        for (int j = i; j < m; j++) {
            cov[i * m + j] = cov[i * m + j] / (n - 1);
            cov[j * m + i] = cov[i * m + j];
        }
    }
#endif
}

int main(int argc, char **argv) {
    int size = read_size(argc, argv, 420);
    int n = rows_or(4 * size + 2), m = cols_or(size);
    double *data = doubles((size_t)n * m), *cov = doubles((size_t)m * m);

    kernel(n, m, data, cov);
    hash(cov, (size_t)m * m, sizeof *cov);
    REPORT(kernel(n, m, data, cov));
}
