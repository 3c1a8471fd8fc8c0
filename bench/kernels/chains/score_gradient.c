// One inner loop holds a dot product and an independent update, which the sum keeps from being vectorized.
#include "../harness/harness.h"

// value and value_slope are items x width; share and share_slope are queries x items; error is queries x width.
__attribute__((noinline)) void kernel(int queries, int items, int width, const float *value, const float *share,
                                      const float *error, float *value_slope, float *share_slope) {
    for (int q = 0; q < queries; q++) {
        int v = 0;
#ifdef BY_HAND
        for (; v + 4 <= items; v += 4) {
            float total[4];
            memcpy(total, share_slope + q * items + v, sizeof total);
            for (int k = 0; k < width; k++)
                for (int p = 0; p < 4; p++)
                    total[p] += value[(v + p) * width + k] * error[q * width + k];
            memcpy(share_slope + q * items + v, total, sizeof total);
            for (int p = v; p < v + 4; p++) {
                float part = share[q * items + p];
                for (int k = 0; k < width; k++)
                    value_slope[p * width + k] += part * error[q * width + k];
            }
        }
#endif
        for (; v < items; v++)
            for (int k = 0; k < width; k++) {
                share_slope[q * items + v] += value[v * width + k] * error[q * width + k];
                value_slope[v * width + k] += share[q * items + v] * error[q * width + k];
            }
    }
}

int main(int argc, char **argv) {
    int size = read_size(argc, argv, 400);
    int queries = depth_or(size), items = rows_or(size + 2), width = cols_or(64);
    float *value = floats((size_t)items * width), *value_slope = floats((size_t)items * width);
    float *share = floats((size_t)queries * items), *share_slope = floats((size_t)queries * items);
    float *error = floats((size_t)queries * width);

    kernel(queries, items, width, value, share, error, value_slope, share_slope);
    hash(value_slope, (size_t)items * width, sizeof *value_slope);
    hash(share_slope, (size_t)queries * items, sizeof *share_slope);
    REPORT(kernel(queries, items, width, value, share, error, value_slope, share_slope));
}
