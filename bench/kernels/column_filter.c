// A second-order recursive filter down each channel of interleaved samples.
#include "harness/harness.h"

__attribute__((noinline)) void kernel(int samples, int channels, const float *in, float *out) {
#ifndef BY_HAND
    for (int c = 0; c < channels; c++) {
        float y1 = 0, y2 = 0;
        for (int t = 0; t < samples; t++) {
            float y = 0.25f * in[t * channels + c] + 0.9f * y1 - 0.4f * y2;
            out[t * channels + c] = y;
            y2 = y1;
            y1 = y;
        }
    }
#else
    float *y1 = allocate(2 * (size_t)channels, sizeof *y1), *y2 = y1 + channels;
    for (int t = 0; t < samples; t++)
        for (int c = 0; c < channels; c++) {
            float y = 0.25f * in[t * channels + c] + 0.9f * y1[c] - 0.4f * y2[c];
            out[t * channels + c] = y;
            y2[c] = y1[c];
            y1[c] = y;
        }
    free(y1);
#endif
}

int main(int argc, char **argv) {
    int size = read_size(argc, argv, 1500);
    int samples = rows_or(2 * size), channels = cols_or(size);
    size_t count = (size_t)samples * channels;
    float *in = floats(count), *out = floats(count);

    kernel(samples, channels, in, out);
    hash(out, count, sizeof *out);
    REPORT(kernel(samples, channels, in, out));
}
