// Classes and containers in C++.
#include "harness/harness.h"

#include <cstdint>
#include <stdexcept>
#include <utility>
#include <vector>

using Table = std::vector<std::vector<double>>;

class Matrix {
public:
    Matrix(size_t rows, size_t cols, std::vector<double> data) : rows_(rows), cols_(cols), data_(std::move(data)) {}
    size_t rows() const { return rows_; }
    size_t cols() const { return cols_; }
    const std::vector<double> &data() const { return data_; }
    double operator()(size_t i, size_t j) const { return data_[i * cols_ + j]; }
    double &operator()(size_t i, size_t j) { return data_[i * cols_ + j]; }

private:
    size_t rows_, cols_;
    std::vector<double> data_;
};

struct View {
    int rows, cols, pitch;
    double *data;
    double &operator()(int i, int j) const { return data[i * pitch + j]; }
};

static std::vector<double> values(size_t count) {
    std::vector<double> result(count);
    for (double &value : result)
        value = static_cast<double>(next_random() >> 11) * 0x1p-53 - 0.5;
    return result;
}

// Rows in their own allocations. If `ragged`, one of them is short.
static Table table(const input &in, bool ragged) {
    Table rows;
    for (int i = 0; i < in.rows; i++)
        rows.push_back(values(ragged && i == 90 ? in.cols / 2 : in.cols));
    for (int i = 1; shuffled() && i < in.rows; i++)
        rows[i].swap(rows[next_random() % (i + 1)]);
    return rows;
}

// form: A class with `operator()` that owns a `std::vector`
void owner(const Matrix &a, Matrix &out) {
    for (size_t j = 0; j < a.cols(); j++)
        for (size_t i = 0; i < a.rows(); i++)
            out(i, j) += 2 * a(i, j);
}

void owner_sum(const Matrix &a, std::vector<double> &out) {
    for (size_t j = 0; j < a.cols(); j++) {
        double sum = 0;
        for (size_t i = 0; i < a.rows(); i++)
            sum += a(i, j);
        out[j] = sum;
    }
}

void owner_triangle(const Matrix &a, Matrix &out) {
    for (size_t j = 0; j < a.cols(); j++)
        for (size_t i = j; i < a.rows(); i++)
            out(i, j) += 2 * a(i, j);
}

// form: A class with `operator()` that holds a pointer and a pitch
void view(const View &a, const View &out) {
    for (int j = 0; j < a.cols; j++)
        for (int i = 0; i < a.rows; i++)
            out(i, j) += 2 * a(i, j);
}

void view_sum(const View &a, const View &out) {
    for (int j = 0; j < a.cols; j++) {
        double sum = 0;
        for (int i = 0; i < a.rows; i++)
            sum += a(i, j);
        out(0, j) = sum;
    }
}

void view_triangle(const View &a, const View &out) {
    for (int j = 0; j < a.cols; j++)
        for (int i = j; i < a.rows; i++)
            out(i, j) += 2 * a(i, j);
}

// form: `std::vector` with `[]`
void subscript(const std::vector<double> &a, std::vector<double> &out, size_t rows, size_t cols) {
    for (size_t j = 0; j < cols; j++)
        for (size_t i = 0; i < rows; i++)
            out[i * cols + j] += 2 * a[i * cols + j];
}

void subscript_sum(const std::vector<double> &a, std::vector<double> &out, size_t rows, size_t cols) {
    for (size_t j = 0; j < cols; j++) {
        double sum = 0;
        for (size_t i = 0; i < rows; i++)
            sum += a[i * cols + j];
        out[j] = sum;
    }
}

void subscript_triangle(const std::vector<double> &a, std::vector<double> &out, size_t rows, size_t cols) {
    for (size_t j = 0; j < cols; j++)
        for (size_t i = j; i < rows; i++)
            out[i * cols + j] += 2 * a[i * cols + j];
}

// form: `std::vector` with `.at()`
void at(const std::vector<double> &a, std::vector<double> &out, size_t rows, size_t cols) {
    for (size_t j = 0; j < cols; j++)
        for (size_t i = 0; i < rows; i++)
            out.at(i * cols + j) += 2 * a.at(i * cols + j);
}

void at_sum(const std::vector<double> &a, std::vector<double> &out, size_t rows, size_t cols) {
    for (size_t j = 0; j < cols; j++) {
        double sum = 0;
        for (size_t i = 0; i < rows; i++)
            sum += a.at(i * cols + j);
        out.at(j) = sum;
    }
}

void at_triangle(const std::vector<double> &a, std::vector<double> &out, size_t rows, size_t cols) {
    for (size_t j = 0; j < cols; j++)
        for (size_t i = j; i < rows; i++)
            out.at(i * cols + j) += 2 * a.at(i * cols + j);
}

// form: `std::vector<std::vector<T>>` with `[]`
void nested(const Table &a, Table &out) {
    for (size_t j = 0; j < a[0].size(); j++)
        for (size_t i = 0; i < a.size(); i++)
            out[i][j] += 2 * a[i][j];
}

void nested_sum(const Table &a, std::vector<double> &out) {
    for (size_t j = 0; j < a[0].size(); j++) {
        double sum = 0;
        for (size_t i = 0; i < a.size(); i++)
            sum += a[i][j];
        out[j] = sum;
    }
}

void nested_triangle(const Table &a, Table &out) {
    for (size_t j = 0; j < a[0].size(); j++)
        for (size_t i = j; i < a.size(); i++)
            out[i][j] += 2 * a[i][j];
}

// form: `std::vector<std::vector<T>>` with `.at()`
void nested_at(const Table &a, Table &out, size_t rows, size_t cols) {
    for (size_t j = 0; j < cols; j++)
        for (size_t i = 0; i < rows; i++)
            out.at(i).at(j) += 2 * a.at(i).at(j);
}

void nested_at_sum(const Table &a, std::vector<double> &out, size_t rows, size_t cols) {
    for (size_t j = 0; j < cols; j++) {
        double sum = 0;
        for (size_t i = 0; i < rows; i++)
            sum += a.at(i).at(j);
        out.at(j) = sum;
    }
}

void nested_at_triangle(const Table &a, Table &out, size_t rows, size_t cols) {
    for (size_t j = 0; j < cols; j++)
        for (size_t i = j; i < rows; i++)
            out.at(i).at(j) += 2 * a.at(i).at(j);
}

// form: A range-based `for` over the rows
void each_row(Table &out, size_t cols) {
    for (size_t j = 0; j < cols; j++)
        for (auto &row : out)
            row[j] = 0.5 * row[j] + 1;
}

// form: `std::vector<uint8_t>`, whose stores may change the vector itself
void bytes(std::vector<uint8_t> &out, int rows, int cols) {
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++)
            out[i * cols + j] += static_cast<uint8_t>(i ^ j);
}

// form: `push_back` behind the inner loop
void pushed_sum(const std::vector<double> &a, std::vector<double> &out, size_t rows, size_t cols) {
    out = std::vector<double>();
    for (size_t j = 0; j < cols; j++) {
        double sum = 0;
        for (size_t i = 0; i < rows; i++)
            sum += a[i * cols + j];
        out.push_back(sum);
    }
}

int main(int argc, char **argv) {
    input in = read_input(argc, argv);
    size_t rows = in.rows, cols = in.cols, count = shuffled() ? cols : (rows + 1) * cols;
    std::vector<double> a = values(is("short-input") ? rows * cols - cols / 2 : count);
    std::vector<double> out = values(is("short-output") ? cols / 2 : count);
    std::vector<uint8_t> out_bytes(count, 7);
    Matrix a_matrix(rows, cols, values(count)), out_matrix(rows, cols, values(count));
    View a_view = {in.rows, in.cols, in.cols, static_cast<double *>(in.a)};
    View out_view = {in.rows, in.cols, in.pitch, static_cast<double *>(in.out)};
    Table a_table = table(in, is("ragged-input")), out_table = table(in, is("ragged-output"));

// `a[0]` needs a row.
#define SOME_ROWS "large tiny one no-columns shuffled-100 shuffled-50000 "
    try {
        RUN(SIZES "same-operand", owner, is("same-operand") ? out_matrix : a_matrix, out_matrix);
        RUN(SIZES, owner_sum, a_matrix, out);
        RUN(SIZES, owner_triangle, a_matrix, out_matrix);
        RUN(FLAT "small-pitch", view, a_view, out_view);
        RUN(FLAT, view_sum, a_view, out_view);
        RUN(FLAT "small-pitch", view_triangle, a_view, out_view);
        RUN_THREE(SIZES "same-operand", subscript, is("same-operand") ? out : a, out, rows, cols);
        RUN_THREE(SIZES "short-input short-output", at, a, out, rows, cols);
        RUN(SOME_ROWS "same-operand", nested, is("same-operand") ? out_table : a_table, out_table);
        RUN(SOME_ROWS, nested_sum, a_table, out);
        RUN(SOME_ROWS, nested_triangle, a_table, out_table);
        RUN(ROWS "ragged-input ragged-output", nested_at, a_table, out_table, rows, cols);
        RUN(ROWS "ragged-input short-output", nested_at_sum, a_table, out, rows, cols);
        RUN(ROWS "ragged-input ragged-output", nested_at_triangle, a_table, out_table, rows, cols);
        RUN(ROWS, each_row, out_table, cols);
        RUN("large one no-rows no-columns", pushed_sum, a, out, rows, cols);
        RUN(SIZES, bytes, out_bytes, in.rows, in.cols);
    } catch (const std::out_of_range &error) {
        printf("stopped: %s\n", error.what());
    }

    for (const auto &row : out_table)
        out.insert(out.end(), row.begin(), row.end());
    out.insert(out.end(), out_matrix.data().begin(), out_matrix.data().end());
    out.insert(out.end(), out_bytes.begin(), out_bytes.end());
    print_digest(out.data(), out.size());
    return print_memory();
}
