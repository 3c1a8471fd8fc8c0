// Weighted blend of two fixed-size global arrays, column by column.
// limits: fixed
#include "harness/harness.h"

#define ROWS 900
#define COLS 700

double a[ROWS][COLS], b[ROWS][COLS], c[ROWS][COLS];

__attribute__((noinline)) void kernel(void) {
#ifndef BY_HAND
    for (int j = 0; j < COLS; j++)
        for (int i = 0; i < ROWS; i++)
            c[i][j] = 0.7 * a[i][j] + 0.3 * b[i][j];
#else
    for (int i = 0; i < ROWS; i++)
        for (int j = 0; j < COLS; j++)
            c[i][j] = 0.7 * a[i][j] + 0.3 * b[i][j];
#endif
}

int main(void) {
    for (int i = 0; i < ROWS; i++) {
        fill(a[i], COLS);
        fill(b[i], COLS);
    }

    kernel();
    hash(c, ROWS * COLS, sizeof(double));
    REPORT(kernel());
}
