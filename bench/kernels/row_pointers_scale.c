// Shift and scale each feature of a double** table, one feature at a time.
#include "harness/harness.h"

__attribute__((noinline)) void kernel(int samples, int features, double **in, const double *shift, const double *scale,
                                      double **out) {
#ifndef BY_HAND
    for (int j = 0; j < features; j++)
        for (int i = 0; i < samples; i++)
            out[i][j] = (in[i][j] - shift[j]) * scale[j];
#else
    for (int i = 0; i < samples; i++)
        for (int j = 0; j < features; j++)
            out[i][j] = (in[i][j] - shift[j]) * scale[j];
#endif
}

int main(int argc, char **argv) {
    int size = read_size(argc, argv, 450);
    int samples = rows_or(9 * size), features = cols_or(size);
    double **in = allocate(samples, sizeof *in), **out = allocate(samples, sizeof *out);
    for (int i = 0; i < samples; i++) {
        in[i] = doubles(features);
        out[i] = doubles(features);
    }
    double *shift = doubles(features), *scale = doubles(features);

    kernel(samples, features, in, shift, scale, out);
    for (int i = 0; i < samples; i++)
        hash(out[i], features, sizeof(double));
    REPORT(kernel(samples, features, in, shift, scale, out));
}
