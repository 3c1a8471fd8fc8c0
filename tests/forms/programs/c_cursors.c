// One loop or one position that stands for a row and a column.
#include "harness/harness.h"

#define SHAPES "large one no-rows no-columns one-more half-a-row "

// form: A column that wraps round, in any spelling
void wraps_last(long cells, long rows, long cols, const double *restrict a, double *restrict out) {
    for (long n = 0, i = 0, j = 0; n < cells; n++) {
        out[i * cols + j] += a[i * cols + j];
        if (++i == rows)
            i = 0, j++;
    }
}

void wraps_first(int cells, int rows, int cols, const double *restrict a, double *restrict out) {
    for (int n = 0, i = 0, j = 0; n < cells; n++, i++) {
        if (i >= rows)
            i = 0, j++;
        out[i * cols + j] += a[i * cols + j];
    }
}

void counts_down(long cells, long rows, long cols, const double *restrict a, double *restrict out) {
    for (long left = rows, at = 0; cells > 0; cells--) {
        out[at] += a[at];
        at += cols;
        if (--left == 0)
            left = rows, at -= rows * cols - 1;
    }
}

void by_remainder(unsigned cells, unsigned rows, unsigned cols, const double *restrict a, double *restrict out) {
    for (unsigned n = 0, i = 0, j = 0; n < cells; n++) {
        out[i * cols + j] += a[i * cols + j];
        i = (i + 1) % rows;
        j += i == 0;
    }
}

void from_column_top(long cells, long rows, long cols, double *top) {
    double *at = top;
    for (long n = 0, i = 1; n < cells; n++) {
        *at = *at * 0.5 + 1;
        if (i++ < rows)
            at += cols;
        else
            i = 1, at = ++top;
    }
}

// form: A column that wraps round, in a loop that the row ends
void until_last_row(long rows, long cols, const double *restrict a, double *restrict out) {
    for (long i = 0, j = 0; j < cols && rows > 0;) {
        out[i * cols + j] += a[i * cols + j];
        if (++i == rows)
            i = 0, j++;
    }
}

void breaks_at_wrap(long rows, long cols, const double *restrict a, const double *restrict b, double *restrict out) {
    if (rows < 1 || cols < 1)
        return;
    for (long i = 0, j = 0;;) {
        double sum = 0;
        for (long k = 0; k < cols; k++)
            sum += a[i * cols + k] * b[k * cols + j];
        out[i * cols + j] = sum;
        if (++j == cols) {
            j = 0;
            if (++i == rows)
                break;
        }
    }
}

// form: A position that steps down a column to the end of the array, and up again from there
void down_and_up(long cells, long cols, double *out) {
    for (long j = 0; j < cols; j++) {
        for (long at = cols; at < cells; at += cols)
            out[at + j] += 0.25 * out[at - cols + j];
        for (long at = cells - cols; at > 0; at -= cols)
            out[at - cols + j] += 0.25 * out[at + j];
    }
}

void down_and_up_with_column(int cells, int cols, double *out) {
    for (int j = 0; j < cols; j++) {
        for (int at = cols + j; at < cells; at += cols)
            out[at] += 0.25 * out[at - cols];
        for (int at = cells - 2 * cols + j; at >= 0; at -= cols)
            out[at] += 0.25 * out[at + cols];
    }
}

// form: One position for both loops, wound back after each column
void wound_back(long rows, long cols, double *out) {
    for (long at = 0; at < cols && rows > 0; at -= rows * cols - 1)
        for (const long end = at + rows * cols; at < end; at += cols)
            out[at] = out[at] * 0.5 + 1;
}

int main(int argc, char **argv) {
    struct input in = read_input(argc, argv);
    long cells = in.rows * in.cols + (is("one-more") ? 1 : is("half-a-row") ? in.rows / 2 : 0);
    RUN(SHAPES, wraps_last, cells, in.rows, in.cols, in.a, in.out);
    RUN(SHAPES, wraps_first, cells, in.rows, in.cols, in.a, in.out);
    RUN(SHAPES, counts_down, cells, in.rows, in.cols, in.a, in.out);
    RUN(SHAPES, by_remainder, cells, in.rows, in.cols, in.a, in.out);
    RUN(SHAPES, from_column_top, cells, in.rows, in.cols, in.out);
    RUN(SHAPES, until_last_row, in.rows, in.cols, in.a, in.out);
    RUN(SHAPES, breaks_at_wrap, in.rows, in.cols, in.a, in.b, in.out);
    RUN(SHAPES, down_and_up, cells, in.cols, in.out);
    RUN(SHAPES, down_and_up_with_column, cells, in.cols, in.out);
    RUN(SHAPES, wound_back, in.rows, in.cols, in.out);
    return print_memory();
}
