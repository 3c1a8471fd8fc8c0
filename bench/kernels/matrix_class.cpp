// Vertical differences through a matrix class with operator(), column by column.
#include "harness/harness.h"

#include <vector>

class Matrix {
public:
    Matrix(int rows, int cols) : rows_(rows), cols_(cols), data_((size_t)rows * cols) {}
    int rows() const { return rows_; }
    int cols() const { return cols_; }
    double *data() { return data_.data(); }
    double operator()(int i, int j) const { return data_[i * cols_ + j]; }
    double &operator()(int i, int j) { return data_[i * cols_ + j]; }

private:
    int rows_, cols_;
    std::vector<double> data_;
};

__attribute__((noinline)) void kernel(const Matrix &u, Matrix &gradient, double scale) {
#ifndef BY_HAND
    for (int j = 0; j < gradient.cols(); j++)
        for (int i = 0; i < gradient.rows(); i++)
            gradient(i, j) = scale * (u(i + 1, j) - u(i, j));
#else
    for (int i = 0; i < gradient.rows(); i++)
        for (int j = 0; j < gradient.cols(); j++)
            gradient(i, j) = scale * (u(i + 1, j) - u(i, j));
#endif
}

int main(int argc, char **argv) {
    int size = read_size(argc, argv, 1200);
    int rows = rows_or(size + size / 3), cols = cols_or(size);
    size_t count = (size_t)rows * cols;
    Matrix u(rows + 1, cols), gradient(rows, cols);
    fill(u.data(), count + cols);

    kernel(u, gradient, 12.5);
    hash(gradient.data(), count, sizeof(double));
    REPORT(kernel(u, gradient, 12.5));
}
