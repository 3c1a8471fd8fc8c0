// A flag chooses between a loop that ends on data and a counted one; expect: interchanged
#include <stdio.h>
#define N 1024
float A[N * N], O[N];

__attribute__((noinline)) void kernel(long n, int stop_at_zero, const float *restrict a, float *restrict o) {
    for (long j = 0; j < n; j++) {
        float s = 0;
        if (stop_at_zero)
            for (const float *p = a + j; *p != 0; p += n)
                s += *p;
        else
            for (long i = 0; i < n; i++)
                s += a[i * n + j];
        o[j] = s;
    }
}

int main(void) {
    for (int i = 0; i < N * N; i++)
        A[i] = i % 17;
    volatile long n = N;
    volatile int z = 0;
    kernel(n, z, A, O);
    double s = 0;
    for (int i = 0; i < N; i++)
        s += O[i] * (i % 7);
    printf("%a\n", s);
}
