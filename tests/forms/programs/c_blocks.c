// Operands that are parts of one matrix. With the input `overlap`, they have a column in common.
#include "harness/harness.h"

// form: A Householder step whose vector is a column of the same matrix
void reflect_sum(long rows, long cols, const double *v, long step, double *a, long pitch) {
    for (long j = 0; j < cols; j++) {
        double sum = 0;
        for (long i = 0; i < rows; i++)
            sum += a[i * pitch + j] * v[i * step];
        for (long i = 0; i < rows; i++)
            a[i * pitch + j] -= 0.01 * sum * v[i * step];
    }
}

// form: Two blocks side by side
void add_block(int rows, int cols, const double *from, double *to, int pitch) {
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++)
            to[i * pitch + j] += from[i * pitch + j];
}

int main(int argc, char **argv) {
    struct input in = read_input(argc, argv);
    double *matrix = in.a;
    int apart = !is("overlap"), pitch = 2 * in.cols;
    RUN(FLAT, reflect_sum, in.rows, in.cols, matrix, pitch, matrix + apart, pitch);
    RUN(FLAT, add_block, in.rows, in.cols, matrix + 3 * pitch, matrix + in.cols - !apart, pitch);
    return print_memory();
}
