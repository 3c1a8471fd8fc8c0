// A dense layer in single precision: each output is a bias plus the dot product of two rows.
#include "../harness/harness.h"
#ifdef BY_BLAS
#include <cblas.h>
#endif

__attribute__((noinline)) void kernel(int m, int n, int p, const float *in, const float *weight, const float *bias,
                                      float *out) {
#ifndef BY_BLAS
    for (int row = 0; row < m; row++)
        for (int unit = 0; unit < n; unit++) {
            float value = bias[unit];
            for (int k = 0; k < p; k++)
                value += in[row * p + k] * weight[unit * p + k];
            out[row * n + unit] = value;
        }
#else
    for (int row = 0; row < m; row++)
        memcpy(out + row * n, bias, n * sizeof *bias);
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, m, n, p, 1, in, p, weight, p, 1, out, n);
#endif
}

int main(int argc, char **argv) {
    int size = read_size(argc, argv, 700);
    int m = depth_or(size + 3), n = cols_or(size + 5), p = rows_or(size);
    float *in = floats((size_t)m * p), *weight = floats((size_t)n * p), *bias = floats(n);
    float *out = floats((size_t)m * n);

    kernel(m, n, p, in, weight, bias, out);
    hash(out, (size_t)m * n, sizeof *out);
    REPORT(kernel(m, n, p, in, weight, bias, out));
}
