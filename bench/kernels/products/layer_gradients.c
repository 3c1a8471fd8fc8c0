// The way back through a dense layer: the gradients of its inputs and of its weights, in one loop.
#include "../harness/harness.h"
#ifdef BY_BLAS
#include <cblas.h>
#endif

__attribute__((noinline)) void kernel(int batch, int outputs, int inputs, const float *slopes, const float *in,
                                      const float *weights, float *of_in, float *of_weights) {
#ifndef BY_BLAS
    for (int b = 0; b < batch; b++)
        for (int o = 0; o < outputs; o++) {
            float slope = slopes[b * outputs + o];
            for (int i = 0; i < inputs; i++) {
                of_in[b * inputs + i] += slope * weights[o * inputs + i];
                of_weights[o * inputs + i] += slope * in[b * inputs + i];
            }
        }
#else
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, batch, inputs, outputs, 1.0f, slopes, outputs, weights,
                inputs, 1.0f, of_in, inputs);
    cblas_sgemm(CblasRowMajor, CblasTrans, CblasNoTrans, outputs, inputs, batch, 1.0f, slopes, outputs, in, inputs,
                1.0f, of_weights, inputs);
#endif
}

int main(int argc, char **argv) {
    int size = read_size(argc, argv, 700);
    int batch = depth_or(size + 3), outputs = rows_or(size), inputs = cols_or(size + 5);
    size_t values = (size_t)batch * inputs, links = (size_t)outputs * inputs;
    float *slopes = floats((size_t)batch * outputs), *in = floats(values), *weights = floats(links);
    float *of_in = floats(values), *of_weights = floats(links);

    kernel(batch, outputs, inputs, slopes, in, weights, of_in, of_weights);
    hash(of_in, values, sizeof *of_in);
    hash(of_weights, links, sizeof *of_weights);
    REPORT(kernel(batch, outputs, inputs, slopes, in, weights, of_in, of_weights));
}
