// Accessors that stay calls. LLVM leaves those with long error paths, and with this flag all.
// flags: -mllvm -inline-threshold=-1000
#include "harness/harness.h"

struct matrix {
    double *data;
    size_t rows, cols;
    _Bool by_columns;
};

static void check(const struct matrix *m, size_t i, size_t j) {
    if (i >= m->rows || j >= m->cols) {
        printf("stopped: (%zu, %zu) is outside %zu by %zu\n", i, j, m->rows, m->cols);
        exit(print_memory());
    }
}

double *at(const struct matrix *m, size_t i, size_t j) {
    check(m, i, j);
    return &m->data[i * m->cols + j];
}

double get(const struct matrix *m, size_t i, size_t j) {
    check(m, i, j);
    return m->data[m->by_columns ? j * m->rows + i : i * m->cols + j];
}

__attribute__((noinline)) double *apart(const struct matrix *m, size_t i, size_t j) {
    return &m->data[i * m->cols + j];
}

// form: A checked accessor that LLVM did not inline
void accessor(const struct matrix *a, const struct matrix *out) {
    for (size_t j = 0; j < a->cols; j++)
        for (size_t i = 0; i < a->rows; i++)
            *at(out, i, j) += *at(a, i, j);
}

// form: An accessor that looks at a flag for the layout
void flagged_sum(const struct matrix *a, const struct matrix *out) {
    for (size_t j = 0; j < a->cols; j++) {
        double sum = 0;
        for (size_t i = 0; i < a->rows; i++)
            sum += get(a, i, j);
        *at(out, 0, j) = sum;
    }
}

// refused CallInst: An accessor that is marked `noinline`
void marked(const struct matrix *a, const struct matrix *out) {
    for (size_t j = 0; j < a->cols; j++)
        for (size_t i = 0; i < a->rows; i++)
            *apart(out, i, j) += *apart(a, i, j);
}

int main(int argc, char **argv) {
    struct input in = read_input(argc, argv);
    struct matrix a = {in.a, in.rows, in.cols, is("by-columns")};
    struct matrix out = {in.out, in.rows, is("short-output") ? in.cols / 2 : in.cols, 0};
    RUN(FLAT "short-output", accessor, &a, &out);
    RUN(FLAT "short-output by-columns", flagged_sum, &a, &out);
    RUN(SIZES, marked, &a, &out);
    return print_memory();
}
