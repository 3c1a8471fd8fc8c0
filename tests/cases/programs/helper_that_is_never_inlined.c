// A copy may do without a `noinline` helper that only reads, but not without one that writes; expect: interchanged
#include <stdio.h>

enum { N = 300 };
float cells[N * N], sums[N];
long calls;

__attribute__((noinline)) float column(const float *top, long n) {
  float sum = 0;
  for (long i = 0; i < n; i++)
    sum += top[i * n];
  return sum;
}

__attribute__((noinline)) float counted_column(const float *top, long n) {
  calls++;
  return column(top, n);
}

__attribute__((noinline)) void kernel(long n, const float *from, float *to) {
  for (long j = 0; j < n; j++)
    to[j] = column(from + j, n);
}

__attribute__((noinline)) void counted(long n, const float *from, float *to) {
  for (long j = 0; j < n; j++)
    to[j] += counted_column(from + j, n);
}

int main(void) {
  volatile long n = N;
  for (int at = 0; at < N * N; at++)
    cells[at] = 1.0f / (at % 97 + 1);
  kernel(n, cells, sums);
  counted(n, cells, sums);
  kernel(n, cells, cells + N);
  printf("%a %a %a %ld\n", sums[0], sums[N - 1], cells[2 * N - 1], calls);
}
