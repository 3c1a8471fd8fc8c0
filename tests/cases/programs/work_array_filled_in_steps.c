// Only a dry run shows whether the two halves of a work array leave a gap; expect: interchanged
// when forced: kernel reordered, kernel original
#include <stdio.h>

enum { ROWS = 200, COLS = 150 };

#define ODD(n) line[(n) >= half ? 2 * half - 1 : 2 * (n) + 1]

__attribute__((noinline)) void kernel(int *restrict tile, int *restrict line, int half, int cols, int phase) {
    for (int x = 0; x < cols; x++) {
        for (int n = 0; n < half; n++)
            line[2 * n + phase] = tile[n * cols + x];
        for (int n = 0; n < half; n++)
            line[2 * n + 1] = tile[(half + n) * cols + x];
        for (int n = 0; n < half; n++)
            line[2 * n] -= (ODD(n) + ODD(n + 1)) >> 2;
        for (int y = 0; y < 2 * half; y++)
            tile[y * cols + x] = line[y];
    }
}

static int tile[ROWS * COLS], line[ROWS + 8];

int main(void) {
    // With a phase above zero, each column updates even elements that it has not filled.
    for (volatile int phase = 0; phase < 5; phase++)
        for (volatile int half = ROWS / 2; half > 0; half /= 3) {
            unsigned sum = 0;
            for (int at = 0; at < ROWS * COLS; at++)
                tile[at] = at * 37 % 101;
            kernel(tile, line, half, COLS - phase, phase);
            for (int at = 0; at < ROWS * COLS; at++)
                sum = sum * 31 + tile[at] + line[at % ROWS];
            printf("%x\n", sum);
        }
}
