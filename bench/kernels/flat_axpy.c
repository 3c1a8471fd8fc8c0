// Y += alpha * X on flat matrices with int indices and no restrict, column by column.
#include "harness/harness.h"

__attribute__((noinline)) void kernel(int rows, int cols, float alpha, const float *x, float *y) {
#ifndef BY_HAND
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++)
            y[i * cols + j] += alpha * x[i * cols + j];
#else
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < cols; j++)
            y[i * cols + j] += alpha * x[i * cols + j];
#endif
}

int main(int argc, char **argv) {
    int size = read_size(argc, argv, 1100);
    int rows = rows_or(size), cols = cols_or(size + size / 3);
    size_t count = (size_t)rows * cols;
    float *x = floats(count), *y = floats(count);

    kernel(rows, cols, 0.3f, x, y);
    hash(y, count, sizeof *y);
    REPORT(kernel(rows, cols, 0.3f, x, y));
}
