// Blends one vector of vectors into another, column by column.
#include "harness/harness.h"

#include <vector>

using Table = std::vector<std::vector<double>>;

__attribute__((noinline)) void kernel(const Table &a, Table &b) {
    if (a.empty())
        return;
#ifndef BY_HAND
    for (size_t j = 0; j < a[0].size(); j++)
        for (size_t i = 0; i < a.size(); i++)
            b[i][j] = 0.75 * b[i][j] + 0.25 * a[i][j];
#else
    for (size_t i = 0; i < a.size(); i++)
        for (size_t j = 0; j < a[0].size(); j++)
            b[i][j] = 0.75 * b[i][j] + 0.25 * a[i][j];
#endif
}

int main(int argc, char **argv) {
    int size = read_size(argc, argv, 700);
    size_t rows = rows_or(4 * size), cols = cols_or(size);
    Table a(rows, std::vector<double>(cols)), b = a;
    for (size_t i = 0; i < rows; i++) {
        fill(a[i].data(), cols);
        fill(b[i].data(), cols);
    }

    kernel(a, b);
    for (const auto &row : b)
        hash(row.data(), cols, sizeof(double));
    REPORT(kernel(a, b));
}
