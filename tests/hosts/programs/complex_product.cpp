// Products of `std::complex`, which call the library for a NaN. The argument goes into one element of each operand.
#include <complex>
#include <cstdio>
#include <cstdlib>
#include <vector>

template <class T> using Matrix = std::vector<std::complex<T>>;

template <class T> static void multiply(int n, const Matrix<T> &a, const Matrix<T> &b, Matrix<T> &c, std::complex<T> scale) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      std::complex<T> sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * std::conj(b[j * n + k]);
      c[i * n + j] = scale * sum;
    }
}

#define KERNEL(name, T) \
  [[gnu::noinline, gnu::flatten]] void name(int n, const Matrix<T> &a, const Matrix<T> &b, Matrix<T> &c, T scale) { \
    multiply<T>(n, a, b, c, {scale, -scale}); \
  }
KERNEL(of_doubles, double)
KERNEL(of_floats, float)

template <class T, class Kernel> static void run(Kernel kernel, int n, T element, T scale) {
  Matrix<T> a(n * n), b(n * n), c(n * n);
  for (int at = 0; at < n * n; at++)
    a[at] = {T(at % 97 - 40) / 7, T(at % 13)}, b[at] = {T(at % 89 - 50) / 7, T(at % 11 + 1) / 3};
  a.back() = b[n] = {element, element};
  kernel(n, a, b, c, scale);
  // The sign of a NaN is not defined.
  const auto shown = [](double part) { return part == part ? part : 0.5; };
  for (const auto &result : c)
    std::printf("%a %a\n", shown(result.real()), shown(result.imag()));
}

int main(int argc, char **argv) {
  run<double>(of_doubles, 64 + argc, std::atof(argv[1]), std::atof(argv[2]));
  run<float>(of_floats, 64 + argc, std::atof(argv[1]), std::atof(argv[2]));
}
