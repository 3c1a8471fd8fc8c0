// A batch of products: for each head, the scaled dot product of every query with every key.
// limits: cubic
#include "../harness/harness.h"
#ifdef BY_BLAS
#include <cblas.h>
#endif

// query and key are heads x n x width; score is heads x n x n.
__attribute__((noinline)) void kernel(int heads, int n, int width, float scale, const float *query, const float *key,
                                      float *score) {
    for (int h = 0; h < heads; h++)
#ifndef BY_BLAS
        for (int i = 0; i < n; i++)
            for (int j = 0; j < n; j++) {
                float dot = 0.0f;
                for (int k = 0; k < width; k++)
                    dot += query[(h * n + i) * width + k] * key[(h * n + j) * width + k];
                score[(h * n + i) * n + j] = dot * scale;
            }
#else
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, n, n, width, scale, query + h * n * width, width,
                    key + h * n * width, width, 0, score + h * n * n, n);
#endif
}

int main(int argc, char **argv) {
    int size = read_size(argc, argv, 400);
    int heads = 8, n = cols_or(size), width = rows_or(64);
    float *query = floats((size_t)heads * n * width), *key = floats((size_t)heads * n * width);
    float *score = floats((size_t)heads * n * n);

    kernel(heads, n, width, 0.125f, query, key, score);
    hash(score, (size_t)heads * n * n, sizeof *score);
    REPORT(kernel(heads, n, width, 0.125f, query, key, score));
}
