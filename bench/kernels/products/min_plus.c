// The shortest way from each source to each target through one stop: a product with minimum for sum.
#include "../harness/harness.h"

__attribute__((noinline)) void kernel(int m, int n, int p, const float *first, const float *second, float *way) {
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++) {
            float best = 1e30f;
            for (int k = 0; k < p; k++) {
                float length = first[i * p + k] + second[k * n + j];
                if (length < best)
                    best = length;
            }
            way[i * n + j] = best;
        }
}

int main(int argc, char **argv) {
    int size = read_size(argc, argv, 600);
    int m = depth_or(size + 3), n = cols_or(size + 5), p = rows_or(size);
    float *first = floats((size_t)m * p), *second = floats((size_t)p * n), *way = floats((size_t)m * n);

    kernel(m, n, p, first, second, way);
    hash(way, (size_t)m * n, sizeof *way);
    REPORT(kernel(m, n, p, first, second, way));
}
