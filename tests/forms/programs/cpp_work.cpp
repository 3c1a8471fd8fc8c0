// Work arrays from `new`, in loops that load their bounds from the object.
#include "harness/harness.h"

#include <vector>

struct Picture {
    int rows, cols;
    double *data;
};

// Its destructor makes each `new` an invoke.
struct Timer {
    ~Timer() { puts("done"); }
};

static inline void filter(double *line, int count, long step) {
    double *forward = new double[count], last = 0;
    for (int i = 0; i < count; i++)
        forward[i] = last = line[i * step] + 0.5 * last;
    for (int i = count - 1; i >= 0; i--)
        line[i * step] = forward[i] + (last = line[i * step] - 0.25 * last);
    delete[] forward;
}

// form: A work array from `new`, and a width that is loaded again behind `delete`
void columns(Picture &picture) {
    Timer timer;
    const int rows = picture.rows, cols = picture.cols;
    for (int j = 0; j < picture.cols; j++)
        filter(picture.data + j, rows, cols);
}

// form: The same along the rows, which then run side by side
void rows(Picture &picture) {
    Timer timer;
    const long cols = picture.cols;
    for (int i = 0; i < picture.rows; i++)
        filter(picture.data + i * cols, cols, 1);
}

// form: A `std::vector` in the body, of which the first element stays zero
void vector(int rows, int cols, const double *a, double *out) {
    for (int j = 0; j < cols; j++) {
        std::vector<double> work(rows + 1);
        for (int i = 0; i < rows; i++)
            work[i + 1] += a[i * cols + j] + 0.5 * work[i];
        for (int i = 0; i < rows; i++)
            out[i * cols + j] = work[rows - 1 - i];
    }
}

int main(int argc, char **argv) {
    input in = read_input(argc, argv);
    Picture picture = {in.rows, in.cols, static_cast<double *>(in.out)};
    RUN("large one no-rows no-columns", columns, picture);
    RUN("large one no-rows no-columns", rows, picture);
    RUN("large one no-rows no-columns overlap", vector, in.rows, in.cols, (double *)in.a, (double *)in.out);
    return print_memory();
}
