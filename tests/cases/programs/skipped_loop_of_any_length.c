// No column is chosen, so the number of rows may be anything and is never counted to; expect: same-output
// when forced: kernel reordered, kernel original
#include <stdio.h>

enum { ROWS = 40, COLS = 64 };

__attribute__((noinline)) void kernel(int rows, const int *restrict chosen, unsigned (*restrict a)[COLS]) {
    for (int j = 0; j < COLS; j++)
        if (chosen[j])
            for (int i = 0; i < rows; i++)
                a[i][j] = a[i][j] * 3 + i;
}

int main(void) {
    static int chosen[COLS];
    static unsigned a[ROWS][COLS];
    volatile int unknown = 2000000000, all = ROWS;

    for (int round = 0; round < 100; round++)
        kernel(unknown, chosen, a);
    for (int j = 0; j < COLS; j++)
        chosen[j] = j % 3;
    kernel(all, chosen, a);

    unsigned digest = 0;
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLS; j++)
            digest = digest * 31 + a[i][j];
    printf("%x\n", digest);
}
