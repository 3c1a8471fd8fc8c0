// Weighted sums of three long columns, with the column count known only at run time.
#include "harness/harness.h"

// The inner loop is strided, but it is the long one and its sum stays in a register; a swap
// would leave an inner loop of three trips. BY_HAND builds the same code.
__attribute__((noinline)) void kernel(size_t points, size_t dims, const double *restrict position,
                                      const double *restrict mass, double *restrict moment) {
    for (size_t d = 0; d < dims; d++) {
        double sum = 0.0;
        for (size_t i = 0; i < points; i++)
            sum += mass[i] * position[i * dims + d];
        moment[d] = sum;
    }
}

int main(int argc, char **argv) {
    int size = read_size(argc, argv, 20000);
    size_t points = rows_or(size), dims = cols_or(3);
    double *position = doubles(points * dims), *mass = doubles(points), *moment = doubles(dims);

    kernel(points, dims, position, mass, moment);
    hash(moment, dims, sizeof *moment);
    REPORT(kernel(points, dims, position, mass, moment));
}
