// Calls the freestanding `filter` on more columns than one strip holds.
#include <stdio.h>

enum { ROWS = 40, COLS = 9001 };

void filter(unsigned long rows, unsigned long cols, const float *in, float *out);

static float in[ROWS * COLS], out[ROWS * COLS];

int main(void) {
    double digest = 0;
    for (int n = 0; n < ROWS * COLS; n++)
        in[n] = n % 251;
    filter(ROWS, COLS, in, out);
    for (int n = 0; n < ROWS * COLS; n++)
        digest += out[n] * (n % 97);
    printf("%a\n", digest);
}
