// A matrix-vector product, column by column.
#include "../harness/harness.h"

// With wide vectors, a jammed copy invites gathers.
__attribute__((noinline)) void kernel(long rows, long cols, const double *restrict a, const double *restrict x,
                                      double *restrict y) {
    for (long j = 0; j < cols; j++)
        for (long i = 0; i < rows; i++)
            y[i] += a[i * cols + j] * x[j];
}

int main(int argc, char **argv) {
    int size = read_size(argc, argv, 100);
    long rows = rows_or(size), cols = cols_or(size);
    double *a = doubles(rows * cols), *x = doubles(cols), *y = doubles(rows);

    kernel(rows, cols, a, x, y);
    hash(y, rows, sizeof *y);
    REPORT(kernel(rows, cols, a, x, y));
}
