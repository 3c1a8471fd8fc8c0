// Nests that must stay as they are written.
#include "harness/harness.h"

#include <math.h>
#include <stdatomic.h>

#define SMALL __attribute__((minsize))

// refused InterchangeNotProfitable: A nest that is already in its best order
void best_order(int rows, int cols, const double *a, double *out) {
    for (int i = 0; i < rows; i++)
        for (int j = 0; j < cols; j++)
            out[i * cols + j] += 2 * a[i * cols + j];
}

// refused Dependence: A dependence that the new order would reverse
void skewed(int rows, int cols, double out[][97]) {
    for (int j = 1; j < cols; j++)
        for (int i = 0; i < rows - 1; i++)
            out[i][j] += out[i + 1][j - 1];
}

// refused Dependence: A statement that needs the finished column before it
void chained_sum(int rows, int cols, const double a[restrict][97], double *restrict out) {
    for (int j = 2; j < cols; j++) {
        double sum = out[j - 2];
        for (int i = 0; i < rows; i++)
            sum += a[i][j];
        out[j] = sum;
    }
}

// refused UnsupportedPHI: One floating-point total over the whole nest
double ordered_sum(int rows, int cols, const double *a) {
    double total = 0;
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++)
            total += a[i * cols + j];
    return total;
}

// refused UnsupportedPHI: A running total that is stored
void observed_sum(int rows, int cols, const unsigned *restrict a, unsigned *restrict out) {
    unsigned total = 0;
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++) {
            total += a[i * cols + j];
            out[i * cols + j] = total;
        }
}

// refused CallInst: A call with side effects
void printing(int rows, int cols, const double *a) {
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++)
            printf("%a\n", a[i * cols + j]);
}

// form: Any mixture of maths calls that may set `errno`
void sets_errno(int rows, int cols, const double *a, double *out) { // gains beyond the cache
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++)
            out[i * cols + j] = logf(fabs(a[i * cols + j])) + expf(a[i * cols + j]);
}

// refused UnsupportedInstruction: Volatile accesses
void volatile_store(int rows, int cols, const double *a, volatile double *out) {
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++)
            out[i * cols + j] = a[i * cols + j];
}

// refused UnsupportedInstruction: Atomic accesses
void atomic_add(int rows, int cols, atomic_uint *out) {
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++)
            atomic_fetch_add(&out[i * cols + j], 1);
}

// refused UnsupportedExit: A `break` that depends on the data
void early_break(int rows, int cols, const double *a, double *out) {
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++) {
            if (a[i * cols + j] > 1.9)
                break;
            out[i * cols + j] = a[i * cols + j];
        }
}

// refused UnknownTripCount: An inner loop whose length is loaded for each column
void loaded_length(int cols, const unsigned char *restrict length, double *restrict out) {
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < length[j]; i++)
            out[i * cols + j] *= 2;
}

// refused Dependence: A store through an index that is loaded
void scatter(int rows, int cols, const unsigned char *restrict index, double *restrict out) {
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++)
            out[index[i * cols + j]] = i - j;
}

// refused NeedsGuard: A nest that needs a guard, in a function optimised for size
SMALL void small_code(int rows, int cols, const double *a, double *out) {
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++)
            out[i * cols + j] += 2 * a[i * cols + j];
}

int main(int argc, char **argv) {
    struct input in = read_input(argc, argv);
    RUN(FLAT, best_order, in.rows, in.cols, in.a, in.out);
    RUN(SIZES, skewed, in.rows, in.cols, in.out);
    RUN(SIZES, chained_sum, in.rows, in.cols, in.a, in.out);
    RUN_AND_PRINT(SIZES, ordered_sum, in.rows, in.cols, in.a);
    RUN(SIZES, observed_sum, in.rows, in.cols, in.a, in.out);
    RUN(SIZES, printing, in.rows, in.cols, in.a);
    RUN(FLAT, sets_errno, in.rows, in.cols, in.a, in.out);
    RUN(FLAT, volatile_store, in.rows, in.cols, in.a, in.out);
    RUN(SIZES, atomic_add, in.rows, in.cols, in.out);
    RUN(FLAT, early_break, in.rows, in.cols, in.a, in.out);
    RUN(SIZES, loaded_length, in.cols, in.a, in.out);
    RUN(SIZES, scatter, in.rows, in.cols, in.a, in.out);
    RUN(FLAT, small_code, in.rows, in.cols, in.a, in.out);
    return print_memory();
}
