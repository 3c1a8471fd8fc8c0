// Each row is a recurrence, and the rows advance together.
#include "../harness/harness.h"

// As written, the inner iterations are independent. Swapped, each waits for the one before.
__attribute__((noinline)) void kernel(long rows, long cols, const float *restrict in, float *restrict a) {
    for (long j = 1; j < cols; j++)
        for (long i = 0; i < rows; i++) {
            float t = a[i * cols + j - 1];
            a[i * cols + j] = ((t * .1f + .2f) * t + .3f) * t * .25f + in[i * cols + j];
        }
}

int main(int argc, char **argv) {
    int size = read_size(argc, argv, 100);
    long rows = rows_or(size), cols = cols_or(size);
    float *in = floats(rows * cols), *a = floats(rows * cols);

    kernel(rows, cols, in, a);
    hash(a, rows * cols, sizeof *a);
    REPORT(kernel(rows, cols, in, a));
}
