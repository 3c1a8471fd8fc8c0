// Work arrays that all columns share in the source.
#include "harness/harness.h"

#define SOLVE(work)                                                                                                    \
    work[0] = 0;                                                                                                       \
    for (int i = 1; i < rows; i++) {                                                                                   \
        work[i] = a[i * cols + j] / (4 - work[i - 1]);                                                                 \
        out[i * cols + j] += work[i] * out[(i - 1) * cols + j];                                                        \
    }                                                                                                                  \
    for (int i = rows - 2; i >= 0; i--)                                                                                \
        out[i * cols + j] += work[i + 1] * out[(i + 1) * cols + j];

// form: A work array of variable length that each column fills anew
void variable(int rows, int cols, const double *a, double *out) {
    double work[rows + 1];
    for (int j = 0; j < cols; j++) {
        SOLVE(work)
    }
}

// form: The same as an argument, which keeps what the last column left
void argument(int rows, int cols, const double *a, double *out, double *work) {
    for (int j = 0; j < cols; j++) {
        SOLVE(work)
    }
}

// form: The same as a local array of the body
void local(int rows, int cols, const double *a, double *out) {
    for (int j = 0; j < cols; j++) {
        double work[200];
        SOLVE(work)
    }
}

// form: The same from `malloc` in the body
void allocated(int rows, int cols, const double *a, double *out) {
    for (int j = 0; j < cols; j++) {
        double *work = malloc((rows + 1) * sizeof *work);
        SOLVE(work)
        free(work);
    }
}

// form: The same from `calloc`, whose zeros are read
void zeroed(int rows, int cols, const double *a, double *out) {
    for (int j = 0; j < cols; j++) {
        double *work = calloc(rows + 1, sizeof *work);
        for (int i = 0; i < rows; i++)
            work[i + 1] += a[i * cols + j] + 0.5 * work[i];
        for (int i = 0; i < rows; i++)
            out[i * cols + j] = work[rows - 1 - i];
        free(work);
    }
}

// refused CallInst: A work array of which a part is cleared after it has been filled
void cleared_late(int rows, int cols, const double *a, double *out) {
    for (int j = 0; j < cols; j++) {
        double *work = malloc((rows + 1) * sizeof *work);
        for (int i = 0; i < rows; i++)
            work[i] = a[i * cols + j];
        memset(work + 1, 0, rows / 2 * sizeof *work);
        for (int i = 0; i < rows; i++)
            out[i * cols + j] = work[rows - 1 - i];
        free(work);
    }
}

// form: A work array that each column clears and then adds to
void cleared(int rows, int cols, const double *a, double *out) {
    double work[rows + 1];
    for (int j = 0; j < cols; j++) {
        memset(work, 0, sizeof work);
        for (int i = 0; i < rows; i++) {
            work[i] += a[i * cols + j];
            work[i + 1] -= 0.5 * a[i * cols + j];
        }
        for (int i = 0; i < rows; i++)
            out[i * cols + j] += work[rows - i];
    }
}

// form: Variable-length arrays in the body
void in_body(int rows, int cols, const double *a, double *out) {
    for (int j = 0; j < cols; j++) {
        double sums[rows + 1], halves[rows + 1];
        sums[0] = 0;
        for (int i = 0; i < rows; i++) {
            sums[i + 1] = sums[i] + a[i * cols + j];
            halves[i] = 0.5 * a[i * cols + j];
        }
        for (int i = 0; i < rows; i++)
            out[i * cols + j] = sums[rows - i] - halves[rows - 1 - i];
    }
}

// form: Two allocations in the body
void allocated_twice(int rows, int cols, const double *a, double *out) {
    for (int j = 0; j < cols; j++) {
        double *first = malloc((rows + 1) * sizeof *first), *second = malloc((rows + 1) * sizeof *second);
        for (int i = 0; i < rows; i++)
            first[i] = 2 * a[i * cols + j];
        for (int i = 0; i < rows; i++)
            second[i] = first[rows - 1 - i] + first[i];
        for (int i = 0; i < rows; i++)
            out[i * cols + j] = second[rows - 1 - i] * first[i];
        free(first);
        free(second);
    }
}

// form: A work array with a border that is set once
void bordered(int rows, int cols, const double *a, double *out) {
    double work[rows + 2];
    work[0] = 3, work[rows + 1] = -5;
    for (int j = 0; j < cols; j++) {
        for (int i = 0; i < rows; i++)
            work[i + 1] = a[i * cols + j] * a[i * cols + j];
        for (int i = 0; i < rows; i++)
            out[i * cols + j] = work[rows + 1 - i] - work[rows - 1 - i];
    }
}

// refused Dependence: A work array of which one element is left from the column before
void stale(int rows, int cols, const double *a, double *restrict out, double *restrict work) {
    for (int j = 0; j < cols; j++) {
        for (int i = 1; i < rows; i++)
            work[i] = a[i * cols + j];
        for (int i = 0; i < rows; i++)
            out[i * cols + j] = work[rows - 1 - i];
        work[0] = j;
    }
}

// refused Dependence: A work array that the last column does not fill as far as the others
void shrinking(int rows, int cols, const double *a, double *restrict out, double *restrict work) {
    for (int j = 0; j < cols; j++) {
        for (int i = j; i < rows; i++)
            work[i] = a[i * cols + j];
        for (int i = j; i < rows; i++)
            out[i * cols + j] = work[rows - 1 - i + j];
    }
}

int main(int argc, char **argv) {
    struct input in = read_input(argc, argv);
#define WIDE "large one no-rows no-columns overlap "
    RUN(WIDE, variable, in.rows, in.cols, in.a, in.out);
    RUN(WIDE "same-operand", argument, in.rows, in.cols, in.a, in.out,
        is("same-operand") ? (double *)in.out + 500 : (double *)in.b + 20000);
    RUN(WIDE, local, in.rows, in.cols, in.a, in.out);
    RUN(WIDE, allocated, in.rows, in.cols, in.a, in.out);
    RUN(WIDE, zeroed, in.rows, in.cols, in.a, in.out);
    RUN(SIZES, cleared_late, in.rows, in.cols, in.a, in.out);
    RUN(WIDE, cleared, in.rows, in.cols, in.a, in.out);
    RUN(WIDE, in_body, in.rows, in.cols, in.a, in.out);
    RUN(WIDE, allocated_twice, in.rows, in.cols, in.a, in.out);
    RUN(WIDE, bordered, in.rows, in.cols, in.a, in.out);
    RUN(SIZES, stale, in.rows, in.cols, in.a, in.out, in.b);
    RUN(SIZES, shrinking, in.rows, in.cols, in.a, in.out, in.b);
    return print_memory();
}
