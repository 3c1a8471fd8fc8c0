// `program ROWS COLS` adds two matrices. With a third argument, an input is too short.
// One of the loops lies in a header of the standard library.
#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <vector>

__attribute__((noinline)) void kernel(size_t rows, const std::vector<double> &weights, const std::vector<double> &a,
                                      std::vector<double> &c) {
    size_t cols = weights.size();
    size_t j = 0;
    std::for_each(weights.begin(), weights.end(), [&](double weight) { // outer loop
        for (size_t i = 0; i < rows; i++)                              // inner loop
            c[i * cols + j] += weight * a.at(i * cols + j);
        j++;
    });
}

int main(int argc, char **argv) {
    size_t rows = std::atoi(argv[1]), cols = std::atoi(argv[2]);
    std::vector<double> a(rows * cols - (argc > 3 ? cols / 2 : 0)), c(rows * cols, 0.5);
    for (size_t n = 0; n < a.size(); n++)
        a[n] = n % 251;
    try {
        kernel(rows, std::vector<double>(cols, 2), a, c);
    } catch (const std::out_of_range &error) {
        std::puts(error.what());
    }
    double digest = 0;
    for (size_t n = 0; n < c.size(); n++)
        digest += c[n] * (n % 97);
    std::printf("%a\n", digest);
}
