// No column is chosen, so the number of rows may be anything and is never counted to; expect: same-output
// when forced: kernel reordered
#include <stdio.h>

enum { ROWS = 40, COLS = 64 };

__attribute__((noinline)) void kernel(int rows, const int *restrict chosen, unsigned (*restrict a)[COLS]) {
    for (int j = 0; j < COLS; j++)
        if (chosen[j])
            for (int i = 0; i < rows; i++)
                a[i][j] = a[i][j] * 3 + i;
}

// Each of these loops is short enough on its own.
__attribute__((noinline)) void kernel_nested(long n, const int *restrict chosen, unsigned *restrict out,
                                             const unsigned (*restrict a)[COLS]) {
    for (int j = 0; j < COLS; j++) {
        unsigned sum = 0;
        if (chosen[j])
            for (long i = 0; i < n; i++)
                for (long k = 0; k < n; k++)
                    sum += a[i + k][j] * chosen[k];
        out[j] = sum;
    }
}

int main(void) {
    static int chosen[COLS];
    static unsigned a[ROWS][COLS], out[COLS];
    volatile int unknown = 2000000000, all = ROWS;

    for (int round = 0; round < 100; round++)
        kernel(unknown, chosen, a);
    kernel_nested(unknown / 2000, chosen, out, a);
    for (int j = 0; j < COLS; j++)
        chosen[j] = j % 3;
    kernel(all, chosen, a);
    kernel_nested(all / 2, chosen, out, a);

    unsigned digest = 0;
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLS; j++)
            digest = digest * 31 + a[i][j] + out[j];
    printf("%x\n", digest);
}
