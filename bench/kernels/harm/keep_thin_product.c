// A product of two transposed factors with eight terms in each sum. Swapped, it writes the output down its columns.
#include "../harness/harness.h"

// left is terms x m, right is n x terms, out is m x n.
__attribute__((noinline)) void kernel(int m, int n, int terms, const float *left, const float *right,
                                      float *out) {
    for (int r = 0; r < m; r++)
        for (int c = 0; c < n; c++) {
            float total = 0.0f;
            for (int t = 0; t < terms; t++)
                total += left[t * m + r] * right[c * terms + t];
            out[r * n + c] += total;
        }
}

int main(int argc, char **argv) {
    int size = read_size(argc, argv, 1024);
    int m = rows_or(size), n = cols_or(size), terms = 8;
    float *left = floats((size_t)terms * m), *right = floats((size_t)n * terms), *out = floats((size_t)m * n);

    kernel(m, n, terms, left, right, out);
    hash(out, (size_t)m * n, sizeof *out);
    REPORT(kernel(m, n, terms, left, right, out));
}
