// Column sums in a long double accumulator.
#include "../harness/harness.h"

// As written, the sum stays in an x87 register. Swapped, each element costs an 80-bit load and store.
__attribute__((noinline)) void kernel(long rows, long cols, const double *restrict a, double *restrict out) {
    for (long j = 0; j < cols; j++) {
        long double sum = 0;
        for (long i = 0; i < rows; i++)
            sum += a[i * cols + j];
        out[j] = (double)sum;
    }
}

int main(int argc, char **argv) {
    int size = read_size(argc, argv, 100);
    long rows = rows_or(size), cols = cols_or(size);
    double *a = doubles(rows * cols), *out = doubles(cols);

    kernel(rows, cols, a, out);
    hash(out, cols, sizeof *out);
    REPORT(kernel(rows, cols, a, out));
}
