// `program ROWS COLS` adds two matrices. With a third argument, the output overlaps an input.
#include <stdio.h>
#include <stdlib.h>

__attribute__((noinline)) void kernel(int rows, int cols, const double *a, const double *b, double *c) {
    for (int j = 0; j < cols; j++)     // outer loop
        for (int i = 0; i < rows; i++) // inner loop
            c[i * cols + j] = a[i * cols + j] + b[i * cols + j];
}

int main(int argc, char **argv) {
    int rows = atoi(argv[1]), cols = atoi(argv[2]), count = rows * cols;
    double *memory = malloc(3 * count * sizeof *memory), digest = 0;
    for (int n = 0; n < 3 * count; n++)
        memory[n] = n % 251;
    kernel(rows, cols, memory, memory + count, memory + (argc > 3 ? cols - 1 : 2 * count));
    for (int n = 0; n < 3 * count; n++)
        digest += memory[n] * (n % 97);
    printf("%a\n", digest);
}
