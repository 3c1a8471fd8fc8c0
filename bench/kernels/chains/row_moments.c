// The mean and variance of each row: in memory order, but each sum is one chain of additions.
#include "../harness/harness.h"

__attribute__((noinline)) void kernel(int rows, int cols, const float *x, float *mean, float *spread) {
    int r = 0;
#ifdef BY_HAND
    for (; r + 4 <= rows; r += 4) {
        float centre[4] = {0}, squares[4] = {0};
        for (int c = 0; c < cols; c++)
            for (int q = 0; q < 4; q++)
                centre[q] += x[(r + q) * cols + c];
        for (int q = 0; q < 4; q++)
            centre[q] /= cols;
        for (int c = 0; c < cols; c++)
            for (int q = 0; q < 4; q++) {
                float off = x[(r + q) * cols + c] - centre[q];
                squares[q] += off * off;
            }
        for (int q = 0; q < 4; q++)
            mean[r + q] = centre[q], spread[r + q] = squares[q] / cols;
    }
#endif
    for (; r < rows; r++) {
        float centre = 0.0f, squares = 0.0f;
        for (int c = 0; c < cols; c++)
            centre += x[r * cols + c];
        centre /= cols;
        for (int c = 0; c < cols; c++) {
            float off = x[r * cols + c] - centre;
            squares += off * off;
        }
        mean[r] = centre, spread[r] = squares / cols;
    }
}

int main(int argc, char **argv) {
    int size = read_size(argc, argv, 1000);
    int rows = rows_or(size + 1), cols = cols_or(size);
    float *x = floats((size_t)rows * cols), *mean = floats(rows), *spread = floats(rows);

    kernel(rows, cols, x, mean, spread);
    hash(mean, rows, sizeof *mean);
    hash(spread, rows, sizeof *spread);
    REPORT(kernel(rows, cols, x, mean, spread));
}
