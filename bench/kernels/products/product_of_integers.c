// A product of 32-bit integers, for which BLAS has no routine.
#include "../harness/harness.h"

__attribute__((noinline)) void kernel(int m, int n, int p, const int32_t *a, const int32_t *b, int32_t *c) {
    for (int i = 0; i < m; i++)
        for (int j = 0; j < n; j++) {
            int32_t sum = 0;
            for (int k = 0; k < p; k++)
                sum += a[i * p + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
}

static int32_t *integers(size_t count) {
    int32_t *p = allocate(count, sizeof *p);
    for (size_t i = 0; i < count; i++)
        p[i] = (int32_t)(200 * random_double());
    return p;
}

int main(int argc, char **argv) {
    int size = read_size(argc, argv, 600);
    int m = depth_or(size + 3), n = cols_or(size + 5), p = rows_or(size);
    int32_t *a = integers((size_t)m * p), *b = integers((size_t)p * n), *c = integers((size_t)m * n);

    kernel(m, n, p, a, b, c);
    hash(c, (size_t)m * n, sizeof *c);
    REPORT(kernel(m, n, p, a, b, c));
}
