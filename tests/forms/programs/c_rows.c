// Rows behind pointers in C.
#include "harness/harness.h"

struct matrix {
    size_t rows, cols;
    double **row;
};

// form: `double **`
void table(int rows, int cols, double **a, double **out) {
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++)
            out[i][j] += 2 * a[i][j];
}

void table_sum(int rows, int cols, double **a, double *out) {
    for (int j = 0; j < cols; j++) {
        double sum = 0;
        for (int i = 0; i < rows; i++)
            sum += a[i][j];
        out[j] = sum;
    }
}

void table_triangle(int rows, int cols, double **a, double **out) {
    for (int j = 0; j < cols; j++)
        for (int i = j; i < rows; i++)
            out[i][j] += 2 * a[i][j];
}

// form: `double **` inside a struct
void in_struct(struct matrix *m) {
    for (size_t j = 0; j < m->cols; j++)
        for (size_t i = 0; i < m->rows; i++)
            m->row[i][j] = 0.5 * m->row[i][j] + (double)j;
}

// form: `unsigned char **`, whose stores may change the table
void byte_table(int rows, int cols, unsigned char **a, unsigned char **out) {
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++)
            out[i][j] = out[i][j] / 2 + a[i][j];
}

// form: `double **` where each row depends on the one above
void row_above(int rows, int cols, double **out) {
    for (int j = 0; j < cols; j++)
        for (int i = 1; i < rows; i++)
            out[i][j] += out[i - 1][j];
}

// form: A stencil on `double **`
void stencil(int rows, int cols, double **a, double **out) { // gains beyond the cache
    for (int j = 1; j < cols - 1; j++)
        for (int i = 1; i < rows - 1; i++)
            out[i][j] = a[i - 1][j] + a[i + 1][j] - a[i][j - 1] - a[i][j + 1];
}

// form: The matrix product on `double **`
void product(int n, double **a, double **b, double **c) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            c[i][j] = 0;
            for (int k = 0; k < n; k++)
                c[i][j] += a[i][k] * b[k][j];
        }
}

int main(int argc, char **argv) {
    struct input in = read_input(argc, argv);
    struct matrix m = {in.rows, in.cols, in.out_rows};
    RUN(WRITTEN_ROWS "shared-row", table, in.rows, in.cols, in.a_rows, in.out_rows);
    RUN(ROWS "overlap", table_sum, in.rows, in.cols, in.a_rows, in.out);
    RUN(WRITTEN_ROWS "shared-row packed-triangle", table_triangle, in.rows, in.cols, in.a_rows, in.out_rows);
    RUN(WRITTEN_ROWS, in_struct, &m);
    RUN(WRITTEN_ROWS "shared-row", byte_table, in.rows, in.cols, (void *)in.a_rows, (void *)in.out_rows);
    RUN(WRITTEN_ROWS, row_above, in.rows, in.cols, in.out_rows);
    RUN(WRITTEN_ROWS "shared-row", stencil, in.rows, in.cols, in.a_rows, in.out_rows);
    RUN(SIZES "shuffled-100 shared-row", product, smaller(in.rows, in.cols), in.a_rows, in.a_rows, in.out_rows);
    return print_memory();
}
