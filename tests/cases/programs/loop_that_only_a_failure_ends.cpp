// A helper's failure is the one way out of each loop, by a result and by an exception; expect: same-output
#include <cstdio>
#include <cstdlib>

enum { N = 256 };
double a[N * N], sums[N], marks[N + 1];

struct Sum {
  long is_valid;
  double value;
};

__attribute__((noinline)) Sum column_or_nothing(const double *from, long rows, long cols, long j) {
  if (j >= cols)
    return {0, 0};
  double sum = 0;
  for (long i = 0; i < rows; i++)
    sum += from[i * cols + j];
  return {1, sum};
}

__attribute__((noinline)) double column_or_throw(const double *from, long rows, long cols, long j) {
  if (j >= cols)
    throw j;
  double sum = 0;
  for (long i = 0; i < rows; i++)
    sum += from[i * cols + j];
  return sum;
}

[[noreturn]] __attribute__((noinline)) void finish(long j) {
  std::printf("%ld columns, %g\n", j, sums[5]);
  std::exit(0);
}

__attribute__((noinline)) void until_thrown(double *__restrict to, const double *__restrict from, long rows, long cols) {
  try {
    for (long j = 0;; j++)
      to[j] = column_or_throw(from, rows, cols, j);
  } catch (long j) {
    std::printf("%ld columns, %g\n", j, to[5]);
  }
}

__attribute__((noinline)) void until_nothing(double *__restrict to, double *__restrict seen, const double *__restrict from,
                                             long rows, long cols, int marks) {
  for (long j = 0;; j++) {
    if (marks)
      seen[j] = 1;
    Sum sum = column_or_nothing(from, rows, cols, j);
    if (!sum.is_valid)
      finish(j);
    if (sum.value > 3)
      to[j] += sum.value;
  }
}

int main() {
  for (double &cell : a)
    cell = 1;
  until_thrown(sums, a, N, N);
  until_nothing(sums, marks, a, N, N, 1);
}
