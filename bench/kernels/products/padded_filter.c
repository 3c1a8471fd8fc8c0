// A square filter that leaves out the taps beyond the edges of the image.
#include "../harness/harness.h"

__attribute__((noinline)) void kernel(int rows, int cols, int taps, const float *in, const float *weight, float *out) {
    for (int y = 0; y < rows; y++)
        for (int x = 0; x < cols; x++) {
            float sum = 0.0f;
            for (int dy = 0; dy < taps; dy++)
                for (int dx = 0; dx < taps; dx++) {
                    int row = y + dy - taps / 2, col = x + dx - taps / 2;
                    if (row >= 0 && row < rows && col >= 0 && col < cols)
                        sum += in[row * cols + col] * weight[dy * taps + dx];
                }
            out[y * cols + x] = sum;
        }
}

int main(int argc, char **argv) {
    int size = read_size(argc, argv, 1000);
    int rows = rows_or(size), cols = cols_or(size + 5), taps = 7;
    float *in = floats((size_t)rows * cols), *weight = floats(taps * taps), *out = floats((size_t)rows * cols);

    kernel(rows, cols, taps, in, weight, out);
    hash(out, (size_t)rows * cols, sizeof *out);
    REPORT(kernel(rows, cols, taps, in, weight, out));
}
