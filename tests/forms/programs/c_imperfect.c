// Statements between loops, carried scalars and slanted bounds in C, on pointers that may overlap.
#include "harness/harness.h"

#include <math.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

// form: A statement before the inner loop
void before(int rows, int cols, const double *a, double *out) {
    for (int j = 0; j < cols; j++) {
        double scale = 1 / a[j];
        for (int i = 0; i < rows; i++)
            out[i * cols + j] = a[i * cols + j] * scale;
    }
}

// form: Statements before and after the inner loop, with `out[j]` as the accumulator
void before_and_after_sum(int rows, int cols, const double *a, double *out) {
    for (int j = 0; j < cols; j++) {
        out[j] = 0;
        for (int i = 0; i < rows; i++)
            out[j] += a[i * cols + j];
        out[j] /= rows;
    }
}

void before_and_after_triangle(int rows, int cols, const double *a, double *out) {
    for (int j = 0; j < cols; j++) {
        out[j] = 0;
        for (int i = j; i < rows; i++)
            out[j] += a[i * cols + j];
        out[j] /= rows;
    }
}

// form: `sqrt`, which may set `errno`, after the inner loop
void norm_sum(int rows, int cols, const double *a, double *out) {
    for (int j = 0; j < cols; j++) {
        double squares = 0;
        for (int i = 0; i < rows; i++)
            squares += a[i * cols + j] * a[i * cols + j];
        out[j] = sqrt(squares);
    }
}

// form: Two inner loops with a statement between them
void two_passes_sum(int rows, int cols, const double *a, double *out) {
    for (int j = 0; j < cols; j++) {
        double mean = 0;
        for (int i = 0; i < rows; i++)
            mean += a[i * cols + j];
        mean /= rows;
        for (int i = 0; i < rows; i++)
            out[i * cols + j] = a[i * cols + j] - mean;
    }
}

// form: Two inner loops, of which one gains
void one_gains_sum(int rows, int cols, const double *a, const double *b, double *out) {
    for (int j = 0; j < cols; j++) {
        double sum = 0;
        for (int i = 0; i < rows; i++)
            sum += a[i * cols + j];
        out[j] = sum;
        for (int i = 0; i < rows; i++)
            out[cols + j * rows + i] += b[j * rows + i];
    }
}

// form: Sibling nests in a time loop that makes calls
void time_loop(int rows, int cols, double *a, double *out) {
    for (int t = 0; t < 20; t++) {
        for (int j = 0; j < cols; j++)
            for (int i = 0; i < rows; i++)
                out[i * cols + j] = 0.5 * (out[i * cols + j] + a[i * cols + j]);
        for (int j = 0; j < cols; j++)
            for (int i = 0; i < rows; i++)
                a[i * cols + j] -= 0.25 * out[i * cols + j];
        printf("step %d: %a\n", t, a[0]);
    }
}

// form: An initialising loop that LLVM turns into `memset`
void cleared(int n, const double *restrict a, const double *restrict b, double *restrict c) {
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++)
            c[i * n + j] = 0;
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++)
                c[i * n + j] += a[i * n + k] * b[k * n + j];
    }
}

// form: A `memset` in the loop that moves inwards
void memset_inside_sum(int rows, int cols, const double *a, double *out) {
    for (int j = 0; j < cols; j++) {
        memset(&out[4 * j], 0, 4 * sizeof *out);
        for (int i = 0; i < rows; i++)
            out[4 * j] += a[i * cols + j];
    }
}

// form: A copying loop that LLVM turns into `memcpy`
void copied(int n, const double *restrict a, const double *restrict b, double *restrict c) {
    for (int i = 0; i < n; i++) {
        for (int j = 0; j < n; j++)
            c[i * n + j] = a[i * n + j];
        for (int j = 0; j < n; j++)
            for (int k = 0; k < n; k++)
                c[i * n + j] += a[i * n + k] * b[k * n + j];
    }
}

// form: Several accumulators at once
void moments_sum(int rows, int cols, const double *a, double *out) {
    for (int j = 0; j < cols; j++) {
        double sum = 0, squares = 0;
        int positive = 0;
        for (int i = 0; i < rows; i++) {
            sum += a[i * cols + j];
            squares += a[i * cols + j] * a[i * cols + j];
            positive += a[i * cols + j] > 0;
        }
        out[j] = squares - sum * sum + positive;
    }
}

// form: Horner steps
void horner_sum(int rows, int cols, const double *a, const double *x, double *out) {
    for (int j = 0; j < cols; j++) {
        double value = 0;
        for (int i = rows - 1; i >= 0; i--)
            value = value * x[j] + a[i * cols + j];
        out[j] = value;
    }
}

// form: A filter with three state variables
void filter_sum(int rows, int cols, const float *a, float *out) {
    for (int j = 0; j < cols; j++) {
        float x1 = 0, y1 = 0, y2 = 0;
        for (int i = 0; i < rows; i++) {
            float x = a[i * cols + j];
            float y = 0.3f * x + 0.2f * x1 + 0.5f * y1 - 0.25f * y2;
            out[i * cols + j] = y;
            x1 = x;
            y2 = y1;
            y1 = y;
        }
    }
}

// form: A maximum with its position
void argmax_sum(int rows, int cols, const double *a, int *out) {
    for (int j = 0; j < cols; j++) {
        double best = a[j];
        int at = 0;
        for (int i = 1; i < rows; i++)
            if (a[i * cols + j] > best) {
                best = a[i * cols + j];
                at = i;
            }
        out[j] = at;
    }
}

void argmax_triangle(int rows, int cols, const double *a, int *out) {
    for (int j = 0; j < cols; j++) {
        double best = 0;
        int at = j;
        for (int i = j; i < rows; i++)
            if (fabs(a[i * cols + j]) > best) {
                best = fabs(a[i * cols + j]);
                at = i;
            }
        out[j] = at;
    }
}

// form: `c[j]` that LLVM keeps in a register
void promoted(int rows, int cols, const double *restrict a, double *restrict out) {
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++)
            out[j] += a[i * cols + j];
}

// form: `a[i - 1][j]`, which LLVM forwards from the last iteration
void forwarded(int rows, int cols, double out[][97]) {
    for (int j = 0; j < cols; j++)
        for (int i = 1; i < rows; i++)
            out[i][j] += out[i - 1][j];
}

// form: The last value of the inner loop, used after it
void last_of_column(int rows, int cols, const double *a, double *out) {
    for (int j = 0; j < cols; j++) {
        double last = -1;
        for (int i = 0; i < rows; i++) {
            last = 2 * a[i * cols + j];
            out[(i + 1) * cols + j] = last;
        }
        out[j] = last;
    }
}

// form: The last value of the nest, used after it
double last_of_nest(int rows, int cols, const double *a, double *out) {
    double last = -1;
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++) {
            last = 2 * a[i * cols + j];
            out[i * cols + j] = last;
        }
    return last;
}

double last_of_nest_sum(int rows, int cols, const double *a, double *out) {
    double sum = -1;
    for (int j = 0; j < cols; j++) {
        sum = 0;
        for (int i = 0; i < rows; i++)
            sum += a[i * cols + j];
        out[j] = sum;
    }
    return sum;
}

// form: An integer total, product, minimum, maximum or bitwise total over the whole nest
unsigned totals_sum(int rows, int cols, const unsigned *a) {
    unsigned total = 0, product = 1, least = ~0u, most = 0, bits = 0;
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++) {
            unsigned value = a[i * cols + j];
            total += value;
            product *= value | 1;
            least = MIN(least, value);
            most = MAX(most, value);
            bits ^= value;
        }
    return total + 3 * product + 5 * least + 7 * most + 11 * bits;
}

unsigned totals_triangle(int rows, int cols, const unsigned *a) {
    unsigned total = 0;
    for (int j = 0; j < cols; j++)
        for (int i = j; i < rows; i++)
            total += a[i * cols + j];
    return total;
}

// form: A branch in the body
void branch(int rows, int cols, const double *a, double *out) { // gains beyond the cache
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++)
            if (a[i * cols + j] > 0)
                out[i * cols + j] /= a[i * cols + j];
}

// form: An inner loop under a condition: `if (w[j] < 0) continue;`
void skip(int rows, int cols, const double *a, const double *w, double *out) { // gains beyond the cache
    for (int j = 0; j < cols; j++) {
        if (w[j] < 0)
            continue;
        for (int i = 0; i < rows; i++)
            out[i * cols + j] += w[j] * a[i * cols + j];
    }
}

void skip_sum(int rows, int cols, const double *a, const double *w, double *out) { // gains beyond the cache
    for (int j = 0; j < cols; j++) {
        double sum = 0;
        if (w[j] > 0)
            for (int i = 0; i < rows; i++)
                sum += a[i * cols + j];
        out[j] = sum;
    }
}

void skip_triangle(int rows, int cols, const double *a, const double *w, double *out) { // gains beyond the cache
    for (int j = 0; j < cols; j++) {
        if (w[j] < 0)
            continue;
        for (int i = j; i < rows; i++)
            out[i * cols + j] += w[j] * a[i * cols + j];
    }
}

// form: An inner loop that ends at the outer counter: `i <= j`
void up_to(int n, const double *a, double *out) {
    for (int j = 0; j < n; j++)
        for (int i = 0; i <= j; i++)
            out[i * n + j] += 2 * a[i * n + j];
}

void up_to_sum(int n, const double *a, double *out) {
    for (int j = 0; j < n; j++) {
        double sum = 0;
        for (int i = 0; i <= j; i++)
            sum += a[i * n + j];
        out[j] = sum;
    }
}

// form: An inner loop that sometimes runs zero times: `i < j`
void below(int n, const double *a, double *out) {
    for (int j = 0; j < n; j++)
        for (int i = 0; i < j; i++)
            out[i * n + j] += 2 * a[i * n + j];
}

void below_sum(int n, const double *a, double *out) {
    for (int j = 0; j < n; j++) {
        double sum = 1;
        for (int i = 0; i < j; i++)
            sum += a[i * n + j];
        out[j] = sum;
    }
}

// form: An anti-diagonal bound: `i < n - j`
void anti_diagonal(int n, const double *a, double *out) {
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n - j; i++)
            out[i * n + j] += 2 * a[i * n + j];
}

// form: A trapezoid: `i < j + k`
void trapezoid(int rows, int cols, const double *a, double *out) {
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < j + rows; i++)
            out[i * cols + j] += 2 * a[i * cols + j];
}

// form: A band, with a minimum and a maximum
void band(int n, int width, const double *a, double *out) {
    for (int j = 0; j < n; j++)
        for (int i = MAX(0, j - width); i < MIN(n, j + width + 1); i++)
            out[i * n + j] += 2 * a[i * n + j];
}

void band_sum(int n, int width, const double *a, double *out) {
    for (int j = 0; j < n; j++) {
        double sum = 0;
        for (int i = MAX(0, j - width); i < MIN(n, j + width + 1); i++)
            sum += a[i * n + j];
        out[j] = sum;
    }
}

// form: The matrix product
void product(int n, const double *a, const double *b, double *c) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            c[i * n + j] *= 0.5;
            for (int k = 0; k < n; k++)
                c[i * n + j] += a[i * n + k] * b[k * n + j];
        }
}

void product_sum(int n, const double *a, const double *b, double *c) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double sum = 0;
            for (int k = 0; k < n; k++)
                sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
}

void product_triangle(int n, const double *a, const double *b, double *c) {
    for (int i = 0; i < n; i++)
        for (int j = i; j < n; j++) {
            double sum = 0;
            for (int k = i; k <= j; k++)
                sum += a[i * n + k] * b[k * n + j];
            c[i * n + j] = sum;
        }
}

int main(int argc, char **argv) {
    struct input in = read_input(argc, argv);
    int n = smaller(in.rows, in.cols);
    RUN(FLAT, before, in.rows, in.cols, in.a, in.out);
    RUN(FLAT, before_and_after_sum, in.rows, in.cols, in.a, in.out);
    RUN(FLAT, before_and_after_triangle, in.rows, in.cols, in.a, in.out);
    RUN(FLAT, norm_sum, in.rows, in.cols, in.a, in.out);
    RUN(FLAT, two_passes_sum, in.rows, in.cols, in.a, in.out);
    RUN(FLAT, one_gains_sum, in.rows, in.cols, in.a, in.b, in.out);
    RUN(FLAT, time_loop, in.rows, in.cols, in.a, in.out);
    RUN(SIZES, cleared, n, in.a, in.b, in.out);
    RUN(FLAT, memset_inside_sum, in.rows, in.cols, in.a, in.out);
    RUN(SIZES, copied, n, in.a, in.b, in.out);
    RUN(FLAT, moments_sum, in.rows, in.cols, in.a, in.out);
    RUN(FLAT, horner_sum, in.rows, in.cols, in.a, in.b, in.out);
    RUN(FLAT, filter_sum, in.rows, in.cols, in.a, in.out);
    RUN(SIZES, argmax_sum, in.rows, in.cols, in.a, in.out);
    RUN(SIZES, argmax_triangle, in.rows, in.cols, in.a, in.out);
    RUN(SIZES, promoted, in.rows, in.cols, in.a, in.out);
    RUN(SIZES, forwarded, in.rows, in.cols, in.out);
    RUN(FLAT, last_of_column, in.rows, in.cols, in.a, in.out);
    RUN_AND_PRINT(FLAT, last_of_nest, in.rows, in.cols, in.a, in.out);
    RUN_AND_PRINT(FLAT, last_of_nest_sum, in.rows, in.cols, in.a, in.out);
    RUN_AND_PRINT(SIZES, totals_sum, in.rows, in.cols, in.a);
    RUN_AND_PRINT(SIZES, totals_triangle, in.rows, in.cols, in.a);
    RUN(FLAT, branch, in.rows, in.cols, in.a, in.out);
    RUN_THREE(FLAT, skip, in.rows, in.cols, in.a, in.b, in.out);
    RUN(FLAT, up_to, n, in.a, in.out);
    RUN(FLAT, up_to_sum, n, in.a, in.out);
    RUN(FLAT, below, n, in.a, in.out);
    RUN(FLAT, below_sum, n, in.a, in.out);
    RUN(FLAT, anti_diagonal, n, in.a, in.out);
    RUN(FLAT, trapezoid, in.rows, in.cols, in.a, in.out);
    RUN(FLAT, band, n, n / 2, in.a, in.out);
    RUN(FLAT, band_sum, n, n / 2, in.a, in.out);
    RUN_THREE(FLAT, product, n, in.a, in.b, in.out);
    return print_memory();
}
