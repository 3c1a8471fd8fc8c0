// Filters whose window moves by a step that is a parameter. The input `by-columns` has a step of two.
#include "harness/harness.h"

static inline int clamp(int index, int last) { return index < 0 ? 0 : index > last ? last : index; }

// form: A convolution with a step and a dilation, clamped at the edges
void clamped_sum(int rows, int cols, int taps, int step, int gap, const float *a, const float *weights, float *out) {
    for (int y = 0; y < rows; y++)
        for (int x = 0; x < cols; x++) {
            float sum = 0;
            for (int q = 0; q < taps; q++)
                for (int p = 0; p < taps; p++)
                    sum += weights[q * taps + p] *
                           a[clamp(y + gap * (q - 2), rows - 1) * cols + clamp(step * x + gap * (p - 2), cols - 1)];
            out[y * cols + x] = sum;
        }
}

// form: The same within a padded picture
void padded_sum(long rows, long cols, long taps, long step, long pitch, const float *a, const float *weights,
                float *out) {
    for (long y = 0; y < rows; y++)
        for (long x = 0; x < cols; x++) {
            float sum = 0;
            for (long q = 0; q < taps; q++)
                for (long p = 0; p < taps; p++)
                    sum += weights[q * taps + p] * a[(step * y + q) * pitch + step * x + p];
            out[y * cols + x] = sum;
        }
}

int main(int argc, char **argv) {
    struct input in = read_input(argc, argv);
    int step = is("by-columns") ? 2 : 1;
#define STEPS "large one no-rows no-columns overlap by-columns"
    RUN(STEPS, clamped_sum, in.rows, in.cols, 7, step, -1, in.a, in.b, in.out);
    RUN(STEPS, padded_sum, in.rows, in.cols, 7, step, 3 * in.cols, in.a, in.b, in.out);
    return print_memory();
}
