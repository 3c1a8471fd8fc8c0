// Calls into the maths library that are pure, because they need not set errno.
// flags: -fno-math-errno
#include "harness/harness.h"

#include <math.h>

// form: `sqrt`, `exp` and `sin` with `-fno-math-errno`
void library(int rows, int cols, const double *a, double *out) {
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++)
            out[i * cols + j] += sqrt(exp(a[i * cols + j]));
}

void library_sum(int rows, int cols, const double *a, double *out) { // gains beyond the cache
    for (int j = 0; j < cols; j++) {
        double sum = 0;
        for (int i = 0; i < rows; i++)
            sum += sin(a[i * cols + j]);
        out[j] = sum;
    }
}

void library_triangle(int rows, int cols, const double *a, double *out) {
    for (int j = 0; j < cols; j++)
        for (int i = j; i < rows; i++)
            out[i * cols + j] += sqrt(exp(a[i * cols + j]));
}

int main(int argc, char **argv) {
    struct input in = read_input(argc, argv);
    RUN_THREE(FLAT, library, in.rows, in.cols, in.a, in.out);
    return print_memory();
}
