// Counters, pointers and element types in C.
#include "harness/harness.h"

#include <math.h>

struct particle {
    double x, y;
    float mass;
};

struct image {
    int width, height;
    unsigned char *pixels;
};

enum { COLS = 97 };

// form: `int` counters
void int_counters(int rows, int cols, const double *a, double *out) {
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++)
            out[i * cols + j] += 2 * a[i * cols + j];
}

void int_counters_sum(int rows, int cols, const double *a, double *out) {
    for (int j = 0; j < cols; j++) {
        double sum = 0;
        for (int i = 0; i < rows; i++)
            sum += a[i * cols + j];
        out[j] = sum;
    }
}

void int_counters_triangle(int rows, int cols, const double *a, double *out) {
    for (int j = 0; j < cols; j++)
        for (int i = j; i < rows; i++)
            out[i * cols + j] += 2 * a[i * cols + j];
}

// form: `unsigned` counters
void unsigned_counters(unsigned rows, unsigned cols, const double *a, double *out) {
    for (unsigned j = 0; j < cols; j++)
        for (unsigned i = 0; i < rows; i++)
            out[i * cols + j] += 2 * a[i * cols + j];
}

void unsigned_counters_sum(unsigned rows, unsigned cols, const double *a, double *out) {
    for (unsigned j = 0; j < cols; j++) {
        double sum = 0;
        for (unsigned i = 0; i < rows; i++)
            sum += a[i * cols + j];
        out[j] = sum;
    }
}

void unsigned_counters_triangle(unsigned rows, unsigned cols, const double *a, double *out) {
    for (unsigned j = 0; j < cols; j++)
        for (unsigned i = j; i < rows; i++)
            out[i * cols + j] += 2 * a[i * cols + j];
}

// form: `size_t` counters
void size_t_counters(size_t rows, size_t cols, const double *a, double *out) {
    for (size_t j = 0; j < cols; j++)
        for (size_t i = 0; i < rows; i++)
            out[i * cols + j] += 2 * a[i * cols + j];
}

void size_t_counters_sum(size_t rows, size_t cols, const double *a, double *out) {
    for (size_t j = 0; j < cols; j++) {
        double sum = 0;
        for (size_t i = 0; i < rows; i++)
            sum += a[i * cols + j];
        out[j] = sum;
    }
}

void size_t_counters_triangle(size_t rows, size_t cols, const double *a, double *out) {
    for (size_t j = 0; j < cols; j++)
        for (size_t i = j; i < rows; i++)
            out[i * cols + j] += 2 * a[i * cols + j];
}

// form: Counting down with `i >= 0`
void down(int rows, int cols, const double *a, double *out) {
    for (int j = cols - 1; j >= 0; j--)
        for (int i = rows - 1; i >= 0; i--)
            out[i * cols + j] += 2 * a[i * cols + j];
}

void down_sum(int rows, int cols, const double *a, double *out) {
    for (int j = cols - 1; j >= 0; j--) {
        double sum = 0;
        for (int i = rows - 1; i >= 0; i--)
            sum += a[i * cols + j];
        out[j] = sum;
    }
}

void down_triangle(int rows, int cols, const double *a, double *out) {
    for (int j = cols - 1; j >= 0; j--)
        for (int i = rows - 1; i >= j; i--)
            out[i * cols + j] += 2 * a[i * cols + j];
}

// form: Counting down with `i-- > 0`
void down_unsigned(size_t rows, size_t cols, const double *a, double *out) {
    for (size_t j = cols; j-- > 0;)
        for (size_t i = rows; i-- > 0;)
            out[i * cols + j] += 2 * a[i * cols + j];
}

void down_unsigned_sum(size_t rows, size_t cols, const double *a, double *out) {
    for (size_t j = cols; j-- > 0;) {
        double sum = 0;
        for (size_t i = rows; i-- > 0;)
            sum += a[i * cols + j];
        out[j] = sum;
    }
}

void down_unsigned_triangle(size_t rows, size_t cols, const double *a, double *out) {
    for (size_t j = cols; j-- > 0;)
        for (size_t i = rows; i-- > j;)
            out[i * cols + j] += 2 * a[i * cols + j];
}

// form: Bounds with `<=`
void inclusive(int rows, int cols, const double *a, double *out) {
    for (int j = 1; j <= cols; j++)
        for (int i = 1; i <= rows; i++)
            out[(i - 1) * cols + j - 1] += 2 * a[(i - 1) * cols + j - 1];
}

void inclusive_sum(int rows, int cols, const double *a, double *out) {
    for (int j = 1; j <= cols; j++) {
        double sum = 0;
        for (int i = 1; i <= rows; i++)
            sum += a[(i - 1) * cols + j - 1];
        out[j] = sum;
    }
}

void inclusive_triangle(int rows, int cols, const double *a, double *out) {
    for (int j = 1; j <= cols; j++)
        for (int i = j; i <= rows; i++)
            out[(i - 1) * cols + j - 1] += 2 * a[(i - 1) * cols + j - 1];
}

// form: VLA parameters
void vla(int rows, int cols, double a[rows][cols], double out[rows][cols]) {
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++)
            out[i][j] += 2 * a[i][j];
}

void vla_sum(int rows, int cols, double a[rows][cols], double out[cols]) {
    for (int j = 0; j < cols; j++) {
        double sum = 0;
        for (int i = 0; i < rows; i++)
            sum += a[i][j];
        out[j] = sum;
    }
}

void vla_triangle(int rows, int cols, double a[rows][cols], double out[rows][cols]) {
    for (int j = 0; j < cols; j++)
        for (int i = j; i < rows; i++)
            out[i][j] += 2 * a[i][j];
}

// form: Rows of a fixed size
void fixed_rows(int rows, int cols, double a[][COLS], double out[][COLS]) {
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++)
            out[i][j] += 2 * a[i][j];
}

void fixed_rows_sum(int rows, int cols, double a[][COLS], double out[COLS]) {
    for (int j = 0; j < cols; j++) {
        double sum = 0;
        for (int i = 0; i < rows; i++)
            sum += a[i][j];
        out[j] = sum;
    }
}

void fixed_rows_triangle(int rows, int cols, double a[][COLS], double out[][COLS]) {
    for (int j = 0; j < cols; j++)
        for (int i = j; i < rows; i++)
            out[i][j] += 2 * a[i][j];
}

// form: Pointer increments
void increments(int rows, int cols, const double *a, double *out) {
    for (int j = 0; j < cols; j++) {
        const double *from = a + j;
        double *to = out + j;
        for (int i = 0; i < rows; i++, from += cols, to += cols)
            *to += 2 * *from;
    }
}

void increments_sum(int rows, int cols, const double *a, double *out) {
    for (int j = 0; j < cols; j++) {
        const double *from = a++;
        double sum = 0;
        for (int i = 0; i < rows; i++) {
            sum += *from;
            from += cols;
        }
        *out++ = sum;
    }
}

void increments_triangle(int rows, int cols, const double *a, double *out) {
    for (int j = 0; j < cols; j++) {
        const double *from = a + j * cols + j;
        double *to = out + j * cols + j;
        for (int i = j; i < rows; i++, from += cols, to += cols)
            *to += 2 * *from;
    }
}

// form: A pointer as the counter, compared with an end pointer
void end_pointer(size_t rows, size_t cols, const double *a, double *out) {
    for (size_t j = 0; j < cols; j++)
        for (double *p = out + j; p < out + rows * cols; p += cols)
            *p += a[j];
}

// form: Arrays of structs
void structs(int rows, int cols, const struct particle *a, struct particle *out) {
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++) {
            out[i * cols + j].x += a[i * cols + j].y;
            out[i * cols + j].mass *= a[i * cols + j].mass;
        }
}

void structs_sum(int rows, int cols, const struct particle *a, struct particle *out) { // gains beyond the cache
    for (int j = 0; j < cols; j++) {
        struct particle centre = {0, 0, 0};
        for (int i = 0; i < rows; i++) {
            centre.x += a[i * cols + j].x;
            centre.y += a[i * cols + j].y;
            centre.mass += a[i * cols + j].mass;
        }
        out[j].x = centre.x;
        out[j].y = centre.y;
        out[j].mass = centre.mass;
    }
}

void structs_triangle(int rows, int cols, const struct particle *a, struct particle *out) {
    for (int j = 0; j < cols; j++)
        for (int i = j; i < rows; i++)
            out[i * cols + j].x += a[i * cols + j].y;
}

// form: Assignment of whole structs
void struct_copy(int rows, int cols, const struct particle *a, struct particle *out) {
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++)
            out[i * cols + j] = a[i * cols + j];
}

// form: Byte stores, which may change the sizes and pointers in a struct
void bytes(const struct image *a, struct image *out) {
    for (int x = 0; x < a->width; x++)
        for (int y = 0; y < a->height; y++)
            out->pixels[y * out->width + x] = 255 - a->pixels[y * a->width + x];
}

void bytes_sum(const struct image *a, struct image *out) {
    for (int x = 0; x < a->width; x++) {
        unsigned sum = 0;
        for (int y = 0; y < a->height; y++) {
            sum += a->pixels[y * a->width + x];
            out->pixels[y * out->width + x] = (unsigned char)(sum >> 4);
        }
    }
}

void bytes_triangle(const struct image *a, struct image *out) {
    for (int x = 0; x < a->width; x++)
        for (int y = x; y < a->height; y++)
            out->pixels[y * out->width + x] = 255 - a->pixels[y * a->width + x];
}

// form: Interleaved channels, with a short third loop
void channels(int rows, int cols, const unsigned char *a, unsigned char *out) {
    for (int x = 0; x < cols; x++)
        for (int y = 0; y < rows; y++)
            for (int c = 0; c < 3; c++)
                out[(y * cols + x) * 3 + c] = a[(y * cols + x) * 3 + c] / 2;
}

// form: `fabs`, `fmax` and `floor`
void maths(int rows, int cols, const double *a, double *out) {
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++)
            out[i * cols + j] = fmax(floor(100 * a[i * cols + j]), fabs(out[i * cols + j]));
}

void maths_sum(int rows, int cols, const double *a, double *out) {
    for (int j = 0; j < cols; j++) {
        double largest = 0;
        for (int i = 0; i < rows; i++)
            largest = fmax(largest, fabs(a[i * cols + j]));
        out[j] = largest;
    }
}

void maths_triangle(int rows, int cols, const double *a, double *out) {
    for (int j = 0; j < cols; j++)
        for (int i = j; i < rows; i++)
            out[i * cols + j] = floor(100 * fabs(a[i * cols + j]));
}

// form: A row pitch apart from the width
void pitch(int rows, int cols, int pitch, const double *a, double *out) {
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++)
            out[i * pitch + j] = 0.5 * out[i * pitch + j] + a[i * cols + j];
}

void pitch_sum(int rows, int cols, int pitch, const double *a, double *out) {
    for (int j = 0; j < cols; j++) {
        double sum = 0;
        for (int i = 0; i < rows; i++) {
            sum += a[i * cols + j];
            out[i * pitch + j] = sum;
        }
    }
}

void pitch_triangle(int rows, int cols, int pitch, const double *a, double *out) {
    for (int j = 0; j < cols; j++)
        for (int i = j; i < rows; i++)
            out[i * pitch + j] = 0.5 * out[i * pitch + j] + a[i * cols + j];
}

// form: Both strides known only at run time
void strides(long rows, long cols, long row_stride, long col_stride, double *out) {
    for (long j = 0; j < cols; j++)
        for (long i = 0; i < rows; i++)
            out[i * row_stride + j * col_stride] = 0.5 * out[i * row_stride + j * col_stride] + 1;
}

// form: 3-D indices such as `(z * h + y) * w + x`
void three_d(int d, int h, int w, const double *a, double *out) {
    for (int x = 0; x < w; x++)
        for (int y = 0; y < h; y++)
            for (int z = 0; z < d; z++)
                out[(z * h + y) * w + x] += 2 * a[(z * h + y) * w + x];
}

int main(int argc, char **argv) {
    struct input in = read_input(argc, argv);
    struct image a = {in.cols, in.rows, in.a}, out = {in.cols, in.rows, in.out};
    RUN_THREE(FLAT, int_counters, in.rows, in.cols, in.a, in.out);
    RUN_THREE(FLAT, unsigned_counters, in.rows, in.cols, in.a, in.out);
    RUN_THREE(FLAT, size_t_counters, in.rows, in.cols, in.a, in.out);
    RUN_THREE(FLAT, down, in.rows, in.cols, in.a, in.out);
    RUN_THREE(FLAT, down_unsigned, in.rows, in.cols, in.a, in.out);
    RUN_THREE(FLAT, inclusive, in.rows, in.cols, in.a, in.out);
    RUN_THREE(FLAT, vla, in.rows, in.cols, in.a, in.out);
    RUN_THREE(FLAT, fixed_rows, in.rows, in.cols, in.a, in.out);
    RUN_THREE(FLAT, increments, in.rows, in.cols, in.a, in.out);
    RUN_THREE(FLAT, structs, in.rows, in.cols, in.a, in.out);
    RUN_THREE(FLAT, maths, in.rows, in.cols, in.a, in.out);
    RUN(SIZES, end_pointer, in.rows, in.cols, in.a, in.out);
    RUN(FLAT, struct_copy, in.rows, in.cols, in.a, in.out);
    RUN(FLAT, channels, in.rows, in.cols, in.a, in.out);
    RUN_THREE(FLAT, bytes, &a, &out);
    RUN_THREE(PITCHED, pitch, in.rows, in.cols, in.pitch, in.a, in.out);
    RUN(SIZES "small-pitch best-order", strides, in.rows, in.cols, is("best-order") ? 1 : in.pitch,
        is("best-order") ? in.rows : 1, in.out);
    RUN(FLAT, three_d, smaller(in.rows, 45), smaller(in.rows, 43), smaller(in.cols, 41), in.a, in.out);
    return print_memory();
}
