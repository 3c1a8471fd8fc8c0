// Taps that are mirrored or wrap round, also beyond a row and in a store; expect: interchanged
// flags: -ffp-contract=off
// by default: kernel_mirror reordered, kernel_tests reordered, kernel_branches reordered
// by default: kernel_remainder reordered, kernel_remainder original
// when forced: kernel_equality reordered, kernel_scatter reordered, kernel_masks reordered
#include <stdio.h>

enum { COLS = 200, ROWS = 40, MARGIN = 4000 };
float in[2 * MARGIN + ROWS * COLS], out[2 * MARGIN + ROWS * COLS], weights[64];

static inline int mirrored(int at, int n) { return at < 0 ? -at : at >= n ? 2 * n - at - 2 : at; }

static inline int wrapped(int at, int n) {
    if (at < 0)
        at += n;
    if (at >= n)
        at -= n;
    return at;
}

// The divisions keep LLVM from making selects of the branches.
static inline int folded(int at, int n, int unit) {
    if (at < 0)
        return -at - n / unit;
    if (at >= n)
        return 2 * n - at - 1;
    return at;
}

#define FILTER(name, index)                                                                                            \
    __attribute__((noinline)) void name(int rows, int n, int r, const float *from, float *to) {                        \
        for (int y = 0; y < rows; y++)                                                                                 \
            for (int x = 0; x < n; x++) {                                                                              \
                float sum = 0;                                                                                         \
                for (int t = -r; t <= r; t++)                                                                          \
                    sum += weights[t + r] * from[y * n + (index)];                                                     \
                to[y * n + x] = sum;                                                                                   \
            }                                                                                                          \
    }

FILTER(kernel_mirror, mirrored(x + t, n))
FILTER(kernel_tests, wrapped(x + t, n))
FILTER(kernel_remainder, (x + t + n) % n)
FILTER(kernel_branches, folded(x + t, n, n))

__attribute__((noinline)) void kernel_equality(int rows, int n, int r, const float *from, float *to) {
    for (int x = 0; x < n; x++)
        for (int y = 0; y < rows; y++)
            to[y * n + x] = from[y * n + (x == r - 3 ? n - 1 : x - 1)] - from[(y + 1 == rows ? 0 : y + 1) * n + x];
}

__attribute__((noinline)) void kernel_scatter(int rows, int n, int r, const float *from, float *to) {
    for (int x = 0; x < n; x++)
        for (int y = 0; y < rows; y++)
            to[y * n + wrapped(x + r, n)] += from[y * n + x] / 2;
}

// Its sizes are constants, so LLVM makes masks of the remainders.
__attribute__((noinline)) void kernel_masks(int rows, int n, int r, const float *from, float *to) {
  for (unsigned x = 0; x < 128; x++)
    for (unsigned y = 0; y < 64; y++)
      to[y * 128 + x] = from[y * 128 + (x + 3) % 128] - from[y * 128 + (x - 2) % 128] + from[(y + 63) % 64 * 128 + x];
}

int main(void) {
    void (*const kernels[])(int, int, int, const float *, float *) = {
        kernel_mirror, kernel_tests, kernel_remainder, kernel_branches, kernel_equality, kernel_scatter, kernel_masks};
    static volatile int shapes[][3] = {{ROWS, COLS, 7}, {ROWS, COLS, 3}, {ROWS, 17, 16}, {ROWS, 17, 17},
                                       {ROWS, 13, 30},  {ROWS, 1, 5},    {1, COLS, 0}};
    for (int i = 0; i < 64; i++)
        weights[i] = (float)(i % 5 - 2) / 64;
    for (unsigned k = 0; k < sizeof kernels / sizeof *kernels; k++)
        for (unsigned s = 0; s < sizeof shapes / sizeof *shapes; s++)
            for (int in_place = 0; in_place < 2; in_place++) {
                for (int i = 0; i < 2 * MARGIN + ROWS * COLS; i++)
                    in[i] = (float)(i * 37 % 101), out[i] = (float)(i % 7);
                kernels[k](shapes[s][0], shapes[s][1], shapes[s][2], (in_place ? out + 3 : in) + MARGIN, out + MARGIN);
                double digest = 0;
                for (int i = 0; i < 2 * MARGIN + ROWS * COLS; i++)
                    digest = digest * 0.9999 + out[i];
                printf("%u %u %a\n", k, s, digest);
            }
}
