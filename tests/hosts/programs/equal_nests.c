// Four products of which two are equal. The others differ in a constant, and in which operands may overlap.
#include <stdio.h>

#define PRODUCT(name, qualifier, scale)                                                                                \
    __attribute__((noinline)) void name(long n, const float *qualifier a, const float *b, float *c) {                  \
        for (long i = 0; i < n; i++)                                                                                   \
            for (long j = 0; j < n; j++) {                                                                             \
                float sum = 0;                                                                                         \
                for (long k = 0; k < n; k++)                                                                           \
                    sum += a[i * n + k] * b[k * n + j];                                                                \
                c[i * n + j] = scale * sum;                                                                            \
            }                                                                                                          \
    }

PRODUCT(first, , 3)
PRODUCT(scaled, , 5)
PRODUCT(apart, restrict, 3)
PRODUCT(second, , 3)

enum { N = 70 };
static float a[N * N], b[N * N], c[N * N];

static void show(void (*product)(long, const float *, const float *, float *), float *result) {
    for (int at = 0; at < N * N; at++)
        a[at] = (at % 7 - 3) / 256.0f, b[at] = at % 5 - 2;
    product(N, a, b, result);
    double total = 0;
    for (int at = 0; at < N * N; at++)
        total += result[at] * (at % 11);
    printf("%a\n", total);
}

int main(void) {
    show(first, c);
    show(scaled, c);
    show(apart, c);
    show(second, c);
    show(second, a);
}
