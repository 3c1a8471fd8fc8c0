// Sums of the third of the columns that a mask selects.
#include "../harness/harness.h"

// As written, the mask is tested once a column. Swapped, it is tested for each element.
__attribute__((noinline)) void kernel(long rows, long cols, const unsigned char *restrict mask,
                                      const double *restrict a, double *restrict out) {
    for (long j = 0; j < cols; j++) {
        if (!mask[j])
            continue;
        double sum = 0;
        for (long i = 0; i < rows; i++)
            sum += a[i * cols + j];
        out[j] = sum;
    }
}

int main(int argc, char **argv) {
    int size = read_size(argc, argv, 100);
    long rows = rows_or(size), cols = cols_or(size);
    double *a = doubles(rows * cols), *out = doubles(cols);
    unsigned char *mask = allocate(cols, sizeof *mask);
    for (long j = 0; j < cols; j++)
        mask[j] = random_double() + 0.5 < 1.0 / 3;

    kernel(rows, cols, mask, a, out);
    hash(out, cols, sizeof *out);
    REPORT(kernel(rows, cols, mask, a, out));
}
