// Nests in parallel regions. Three threads share 131 rows and 97 columns, so their chunks start and end in mid-row.
// flags: -fopenmp
#include "harness/harness.h"

// For the run under ThreadSanitizer, which does not see inside the OpenMP library.
const char *__tsan_default_options(void) { return "ignore_noninstrumented_modules=1"; }

// form: `parallel for` on the outer loop
void outer(int rows, int cols, const double *a, double *out) {
#pragma omp parallel for num_threads(3)
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++)
            out[i * cols + j] += 2 * a[i * cols + j];
}

void outer_sum(int rows, int cols, const double *a, double *out) {
#pragma omp parallel for num_threads(3)
    for (int j = 0; j < cols; j++) {
        double sum = 0;
        for (int i = 0; i < rows; i++)
            sum += a[i * cols + j];
        out[j] = sum;
    }
}

// form: `parallel for` with `schedule(dynamic, 48)`
void dynamic(int rows, int cols, const double *a, double *out) {
#pragma omp parallel for schedule(dynamic, 48) num_threads(3)
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++)
            out[i * cols + j] += 2 * a[i * cols + j];
}

// form: `parallel for` with `collapse(2)`
void collapsed(int rows, int cols, const double *a, double *out) {
#pragma omp parallel for collapse(2) num_threads(3)
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++)
            out[i * cols + j] += 2 * a[i * cols + j];
}

// form: `parallel for` with an integer `reduction`
double counted_sum(int rows, int cols, const int *a, int *out) {
    int count = 0;
#pragma omp parallel for reduction(+ : count) num_threads(3)
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++) {
            out[i * cols + j] ^= a[i * cols + j];
            count += a[i * cols + j] & 15;
        }
    return count;
}

// form: `parallel for` with `reduction(max : ...)` of doubles
double peak_sum(int rows, int cols, const double *a, double *out) {
    double peak = 0;
#pragma omp parallel for reduction(max : peak) num_threads(3)
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++) {
            double change = a[i * cols + j] - out[i * cols + j];
            out[i * cols + j] += change / 2;
            peak = change > peak ? change : peak;
        }
    return peak;
}

int main(int argc, char **argv) {
    struct input in = read_input(argc, argv);
    RUN(SIZES, outer, in.rows, in.cols, in.a, in.out);
    RUN(SIZES, outer_sum, in.rows, in.cols, in.a, in.out);
    RUN(SIZES, dynamic, in.rows, in.cols, in.a, in.out);
    RUN("large one no-rows no-columns", collapsed, in.rows, in.cols, in.a, in.out);
    RUN_AND_PRINT(SIZES, counted_sum, in.rows, in.cols, in.a, in.out);
    RUN_AND_PRINT(SIZES, peak_sum, in.rows, in.cols, in.a, in.out);
    return print_memory();
}
