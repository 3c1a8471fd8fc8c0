// Inner loops in functions that stay calls, and loops that keep a little state in memory or in a table.
// flags: -mllvm -inline-threshold=-1000
#include "harness/harness.h"

#define SHAPES "large one no-rows no-columns overlap "

// LLVM has unrolled and vectorized this one by the time that it gets to its caller.
void add_line(double *to, const double *from, long count, long step) {
    for (long i = 0; i < count; i++)
        to[i * step] += from[i * step];
}

// Clang puts a static function behind its first caller.
static double line_total(const double *from, int count, int step) {
    double total = 0;
    for (; count > 0; count--, from += step)
        total += *from;
    return total;
}

static void feed_back(double *line, int count, int step, int twice) {
    double past[4] = {0};
    for (int i = 0; i < count; i++, line += step) {
        *line = past[0] = *line + 0.5 * past[1] - 0.25 * past[2] + 0.125 * past[3];
        memmove(past + 1, past, 3 * sizeof *past);
    }
    for (int i = 0; twice && i < count; i++) {
        line -= step;
        *line = past[0] = *line + 0.5 * past[0];
    }
}

struct line {
    const double *first;
    long count, step;
};

struct outcome {
    long error;
    union {
        double total;
        char *message;
    };
};

void checked_total(struct outcome *outcome, const struct line *line) {
    if ((outcome->error = line->count < 2)) {
        outcome->message = strdup("too short");
        return;
    }
    double total = 0;
    for (long i = 0; i < line->count; i++)
        total += line->first[i * line->step];
    outcome->total = total;
}

// form: The inner loop in a function that LLVM did not inline
void helper_ahead(long rows, long cols, const double *a, double *out) {
    for (long j = 0; j < cols; j++)
        add_line(out + j, a + j, rows, cols);
}

void helper_behind_sum(int rows, int cols, const double *a, double *out) {
    for (int j = 0; j < cols; j++)
        out[j] = line_total(a + j, rows, cols);
}

void helper_with_array(int rows, int cols, double *out) {
    for (int j = 0; j < cols; j++)
        feed_back(out + j, rows, cols, 1);
}

// form: A helper that takes a view, and may return an error that it allocates
void helper_with_error_sum(long rows, long cols, const double *a, double *out) {
    for (long j = 0; j < cols; j++) {
        struct outcome outcome;
        checked_total(&outcome, &(struct line){a + j, rows, cols});
        if (outcome.error)
            return (void)puts(outcome.message);
        out[j] = outcome.total;
    }
}

// form: The same with an outcome that outlives the loop
void helper_with_last_sum(long rows, long cols, const double *a, double *out) {
    struct outcome outcome = {0};
    for (long j = 0; j < cols && !outcome.error; j++) {
        struct outcome own;
        checked_total(&own, &(struct line){a + j, rows, cols});
        outcome = own;
        out[j] = own.error ? -1 : own.total;
    }
    out[cols] = outcome.error ? -1 : outcome.total;
}

// form: Sums in an array whose length is a `const int`
void constant_length_sum(int rows, int cols, const double *a, double *out) {
    const int powers = 2;
    for (int j = 0; j < cols; j++) {
        double sums[powers];
        sums[0] = sums[1] = 0;
        for (int i = 0; i < rows; i++) {
            sums[0] += a[i * cols + j];
            sums[1] += a[i * cols + j] * a[i * cols + j];
        }
        out[j] = sums[1] - sums[0];
    }
}

// form: A position that moves by steps from a table
void pointer_by_table(int rows, int cols, const int *steps, const double *a, double *out) {
    for (int j = 0; j < cols; j++) {
        const double *from = a + j;
        for (int i = 0; i < rows; from += steps[i++])
            out[i * cols + j] = *from;
    }
}

void index_by_table(long rows, long cols, const int *skips, const double *a, double *out) {
    for (long j = 0; j < cols; j++)
        for (long i = 0, at = j; i < rows; i++) {
            at += skips[i] * cols;
            out[i * cols + j] += a[at];
        }
}

// form: A test of an element that LLVM loads again behind the stores
void reloaded_scale(int rows, int cols, const double *scale, double *out) {
    for (int j = 0; j < cols; j++) {
        if (*scale == 0)
            continue;
        double factor = 1 / *scale;
        for (int i = 0; i < rows; i++)
            out[i * cols + j] *= factor;
    }
}

int main(int argc, char **argv) {
    struct input in = read_input(argc, argv);
    int steps[131], skips[131];
    for (int i = 0; i < 131; i++)
        skips[i] = i % 3, steps[i] = skips[i] * in.cols;
    RUN(SHAPES, helper_ahead, in.rows, in.cols, in.a, in.out);
    RUN(SHAPES, helper_behind_sum, in.rows, in.cols, in.a, in.out);
    RUN(SIZES, helper_with_array, in.rows, in.cols, in.out);
    RUN(SHAPES, helper_with_error_sum, in.rows, in.cols, in.a, in.out);
    RUN(SHAPES, helper_with_last_sum, in.rows, in.cols, in.a, in.out);
    RUN(SHAPES, constant_length_sum, in.rows, in.cols, in.a, in.out);
    RUN(SHAPES, pointer_by_table, in.rows, in.cols, steps, in.a, in.out);
    RUN(SHAPES, index_by_table, in.rows, in.cols, skips, in.a, in.out);
    RUN(SHAPES, reloaded_scale, in.rows, in.cols, (double *)in.a + 2 * in.cols + 5, in.out);
    return print_memory();
}
