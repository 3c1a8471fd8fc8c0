// Maxima and minima over a whole nest. The inputs `ties` and `nans` have few values, with zeros of both signs.
#include "harness/harness.h"

#include <math.h>

#define MAX(a, b) ((a) > (b) ? (a) : (b))

// form: A floating-point maximum over the whole nest, by compare and select
double largest_sum(int rows, int cols, const double *a) {
    double best = -1;
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++)
            if (a[i * cols + j] > best)
                best = a[i * cols + j];
    return best;
}

// form: The same with a `MAX` macro, where a NaN replaces the maximum
double macro_sum(int rows, int cols, const double *a) {
    double best = -1;
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++)
            best = MAX(best, a[i * cols + j]);
    return best;
}

// form: The same with `fmax`
double library_sum(int rows, int cols, const double *a) {
    double best = -1;
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++)
            best = fmax(best, a[i * cols + j]);
    return best;
}

// form: A pivot search, with its row and column
double pivot_sum(int rows, int cols, const double *a) {
    double best = 0;
    int row = -1, col = -1;
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++)
            if (fabs(a[i * cols + j]) >= best) {
                best = fabs(a[i * cols + j]);
                row = i;
                col = j;
            }
    return best + 8 * (row * 1000 + col);
}

// form: A pivot search that stores its row and column
void stored_sum(int rows, int cols, const double *a, int *row, int *col) {
    double best = -1;
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++)
            if (a[i * cols + j] > best) {
                best = a[i * cols + j];
                *row = i;
                *col = j;
            }
}

// form: An integer minimum over the whole nest, with its position
double least_sum(int rows, int cols, const int *a) {
    int best = 0, where = -1;
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++)
            if (a[i * cols + j] < best) {
                best = a[i * cols + j];
                where = i * cols + j;
            }
    return where;
}

// form: A minimum and a maximum through three loops
double span_sum(int depth, int rows, int cols, const double *a) {
    double low = 1, high = -1;
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++)
            for (int k = 0; k < depth; k++) {
                double value = a[(k * rows + i) * cols + j];
                low = value < low ? value : low;
                high = MAX(high, value);
            }
    print_result(low);
    return high;
}

// refused UnsupportedPHI: A running maximum that is stored
void running_sum(int rows, int cols, const double *a, double *out) {
    double best = -1;
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++)
            out[i * cols + j] = best = MAX(best, a[i * cols + j]);
}

// refused UnsupportedPHI: A count of how often the maximum was beaten
double records_sum(int rows, int cols, const double *a) {
    double best = -1;
    int count = 0;
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++)
            if (a[i * cols + j] > best) {
                best = a[i * cols + j];
                count++;
            }
    return best + count;
}

int main(int argc, char **argv) {
    struct input in = read_input(argc, argv);
    const double few[] = {-0.0, 0.0, -0.5, -INFINITY, NAN};
    for (int n = 0; (is("ties") || is("nans")) && n < 7 * in.rows * in.cols; n++)
        ((double *)in.a)[n] = few[next_random() % (is("nans") ? 5 : 4)];
#define VALUES SIZES "ties nans "
    RUN_AND_PRINT(VALUES, largest_sum, in.rows, in.cols, in.a);
    RUN_AND_PRINT(VALUES, macro_sum, in.rows, in.cols, in.a);
    RUN_AND_PRINT(VALUES, library_sum, in.rows, in.cols, in.a);
    RUN_AND_PRINT(VALUES, pivot_sum, in.rows, in.cols, in.a);
    RUN(VALUES "same-operand", stored_sum, in.rows, in.cols, in.a, in.out, (int *)in.out + !is("same-operand"));
    RUN_AND_PRINT(VALUES, least_sum, in.rows, in.cols, in.a);
    RUN_AND_PRINT("large one no-rows no-columns ties nans", span_sum, smaller(in.rows, 45), smaller(in.rows, 20), in.cols, in.a);
    RUN(VALUES, running_sum, in.rows, in.cols, in.a, in.out);
    RUN_AND_PRINT(VALUES, records_sum, in.rows, in.cols, in.a);
    return print_memory();
}
