// A convolution layer as six plain loops, with a bias before each sum and a rectifier after it.
#include "../harness/harness.h"

// in is planes x (rows + taps - 1) x (cols + taps - 1), weight is planes x planes x taps x taps.
__attribute__((noinline)) void kernel(int planes, int rows, int cols, int taps, const float *in, const float *weight,
                                      const float *bias, float *out) {
    int in_rows = rows + taps - 1, in_cols = cols + taps - 1;
    for (int to = 0; to < planes; to++)
        for (int y = 0; y < rows; y++)
            for (int x = 0; x < cols; x++) {
                float sum = bias[to];
                for (int from = 0; from < planes; from++)
                    for (int dy = 0; dy < taps; dy++)
                        for (int dx = 0; dx < taps; dx++)
                            sum += in[(from * in_rows + y + dy) * in_cols + x + dx] *
                                   weight[((to * planes + from) * taps + dy) * taps + dx];
                out[(to * rows + y) * cols + x] = sum > 0.0f ? sum : 0.0f;
            }
}

int main(int argc, char **argv) {
    int size = read_size(argc, argv, 90);
    int rows = rows_or(size), cols = cols_or(size + 5), taps = 3, planes = (size_t)rows * cols > 20000 ? 3 : 32;
    float *in = floats((size_t)planes * (rows + taps - 1) * (cols + taps - 1));
    float *weight = floats(planes * planes * taps * taps), *bias = floats(planes);
    float *out = floats((size_t)planes * rows * cols);

    kernel(planes, rows, cols, taps, in, weight, bias, out);
    hash(out, (size_t)planes * rows * cols, sizeof *out);
    REPORT(kernel(planes, rows, cols, taps, in, weight, bias, out));
}
