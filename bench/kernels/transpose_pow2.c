// Transposition with strided writes, at a size whose rows all fall into the same cache sets.
#include "harness/harness.h"

// No plain order is good here. The twin has the other one, with strided reads; only tiles gain much.
__attribute__((noinline)) void kernel(size_t rows, size_t cols, const float *src, float *dst) {
#ifndef BY_HAND
    for (size_t i = 0; i < rows; i++)
        for (size_t j = 0; j < cols; j++)
            dst[j * rows + i] = src[i * cols + j];
#else
    for (size_t j = 0; j < cols; j++)
        for (size_t i = 0; i < rows; i++)
            dst[j * rows + i] = src[i * cols + j];
#endif
}

int main(int argc, char **argv) {
    int size = read_size(argc, argv, 2048);
    size_t rows = rows_or(size), cols = cols_or(size);
    float *src = floats(rows * cols), *dst = floats(rows * cols);

    kernel(rows, cols, src, dst);
    hash(dst, rows * cols, sizeof *dst);
    REPORT(kernel(rows, cols, src, dst));
}
