// Gauss-Seidel sweeps: each cell waits for its left neighbour, unless several rows advance together in a skew.
#include "../harness/harness.h"

#define RELAX(r, c)                                                                              \
    (u[(r) * cols + (c)] = 0.25 * (u[((r) - 1) * cols + (c)] + u[(r) * cols + (c) - 1] +         \
                                   u[(r) * cols + (c) + 1] + u[((r) + 1) * cols + (c)]))

__attribute__((noinline)) void kernel(int sweeps, int rows, int cols, double *u) {
    for (int sweep = 0; sweep < sweeps; sweep++) {
        int r = 1;
#ifdef BY_HAND
        for (; r + 4 < rows && cols > 8; r += 4) {
            for (int q = 0; q < 3; q++)
                for (int c = 1; c < 4 - q; c++)
                    RELAX(r + q, c);
            for (int c = 4; c < cols - 1; c++)
                for (int q = 0; q < 4; q++)
                    RELAX(r + q, c - q);
            for (int q = 1; q < 4; q++)
                for (int c = cols - 1 - q; c < cols - 1; c++)
                    RELAX(r + q, c);
        }
#endif
        for (; r < rows - 1; r++)
            for (int c = 1; c < cols - 1; c++)
                RELAX(r, c);
    }
}

int main(int argc, char **argv) {
    int size = read_size(argc, argv, 700);
    int rows = rows_or(size), cols = cols_or(size + 3);
    double *u = doubles((size_t)rows * cols);

    kernel(5, rows, cols, u);
    hash(u, (size_t)rows * cols, sizeof *u);
    REPORT(kernel(5, rows, cols, u));
}
