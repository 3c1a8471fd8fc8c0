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

// form: A flag that any element may set
int any_sum(int rows, int cols, const double *a) {
    int found = 0;
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++)
            if (a[i * cols + j] < -0.4)
                found = 1;
    return found;
}

int all_sum(int rows, int cols, const double *a, double *out) {
    int fine = 7;
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++)
            if (a[i * cols + j] < -0.4)
                fine = -3, out[i * cols + j] = 0;
    return fine;
}

// form: The same in memory
void any_stored(int rows, int cols, const double *a, double *restrict out, int *restrict found) {
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++) {
            out[i * cols + j] += 1;
            if (a[i * cols + j] < 0)
                *found = 1;
        }
}

// form: A flag that elements set to different values
int last_sign_sum(int rows, int cols, const double *a, double *restrict out) {
    int sign = 0;
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++)
            if (a[i * cols + j] < -0.2)
                sign = 1, out[i * cols + j] = 0;
            else if (a[i * cols + j] > 0.2)
                sign = 2;
    return sign;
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
    RUN_AND_PRINT(VALUES, any_sum, in.rows, in.cols, in.a);
    RUN_AND_PRINT(VALUES, all_sum, in.rows, in.cols, in.a, in.out);
    RUN(VALUES, any_stored, in.rows, in.cols, in.a, in.out, in.b);
    RUN_AND_PRINT(VALUES, last_sign_sum, in.rows, in.cols, in.a, in.out);
    return print_memory();
}
