// A tridiagonal product whose half-width is known only at run time.
#include "../harness/harness.h"

// Each inner loop makes three trips, however long the whole range of i is.
__attribute__((noinline)) void kernel(long rows, long cols, long k, const double *restrict a,
                                      const double *restrict x, double *restrict out) {
    for (long j = 0; j < cols; j++) {
        double sum = 0;
        for (long i = j > k ? j - k : 0; i < (j + k + 1 < rows ? j + k + 1 : rows); i++)
            sum += x[i] * a[i * cols + j];
        out[j] = sum;
    }
}

int main(int argc, char **argv) {
    int size = read_size(argc, argv, 300);
    long rows = rows_or(size), cols = cols_or(size);
    double *a = doubles(rows * cols), *x = doubles(rows), *out = doubles(cols);
    volatile long k = 1;

    kernel(rows, cols, k, a, x, out);
    hash(out, cols, sizeof *out);
    REPORT(kernel(rows, cols, k, a, x, out));
}
