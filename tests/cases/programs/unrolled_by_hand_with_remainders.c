// Inner loops that their authors have unrolled, with the rest ahead or behind; expect: interchanged
// by default: kernel reordered, rest_first reordered, down_columns reordered, by_helper reordered
#include <stdio.h>

enum { ROWS = 600, MOST = 204 };
static float a[ROWS * MOST], x[2 * MOST], y[ROWS];

__attribute__((noinline)) void kernel(const float *a, const float *x, float *y, int m, int n) {
  for (int i = 0; i < m; i++) {
    const float *row = a + i * n;
    float sum = 0;
    int j = 0;
    for (; j + 4 <= n; j += 4)
      sum = sum + row[j] * x[j] + row[j + 1] * x[j + 1] + row[j + 2] * x[j + 2] + row[j + 3] * x[j + 3];
    for (; j < n; j++)
      sum += row[j] * x[j];
    y[i] = sum;
  }
}

__attribute__((noinline)) void rest_first(const float *a, const float *x, float *y, int m, int n) {
  for (int i = 0; i < m; i++) {
    const float *row = a + i * n;
    float sum = 0;
    for (int j = 0; j < n % 3; j++)
      sum += row[j] * x[j];
    for (int j = n % 3; j < n; j += 3)
      sum = sum + row[j] * x[j] + row[j + 1] * x[j + 1] + row[j + 2] * x[j + 2];
    y[i] = sum;
  }
}

__attribute__((noinline)) void down_columns(const float *a, const float *x, float *y, int m, int n) {
  for (int i = 0; i < m; i++) {
    float sum = 0;
    int j = 0;
    for (; j + 4 <= n; j += 4)
      sum = sum + a[j * m + i] + a[(j + 1) * m + i] + a[(j + 2) * m + i] + a[(j + 3) * m + i];
    for (; j < n; j++)
      sum += a[j * m + i];
    y[i] = sum;
  }
}

// A dot product with one path for increments of one, and another for the rest.
__attribute__((noinline)) float dot(int n, const float *p, int p_step, const float *q, int q_step) {
  float sum = 0;
  if (p_step != 1 || q_step != 1) {
    for (int j = 0; j < n; j++)
      sum += p[j * p_step] * q[j * q_step];
    return sum;
  }
  int rest = n % 5;
  for (int j = 0; j < rest; j++)
    sum += p[j] * q[j];
  for (int j = rest; j < n; j += 5)
    sum = sum + p[j] * q[j] + p[j + 1] * q[j + 1] + p[j + 2] * q[j + 2] + p[j + 3] * q[j + 3] + p[j + 4] * q[j + 4];
  return sum;
}

__attribute__((noinline)) void by_helper(const float *a, const float *x, float *y, int m, int n) {
  for (int i = 0; i < m; i++)
    y[i] = dot(n, a + i * n, 1, x, 1);
}

int main(void) {
  void (*volatile products[])(const float *, const float *, float *, int, int) = {kernel, rest_first, down_columns, by_helper};
  for (int i = 0; i < ROWS * MOST; i++)
    a[i] = i * 7919 % 1009 / 77.0f, x[i % (2 * MOST)] = i % 31 - 14.3f;
  const int lengths[] = {0, 1, 2, 4, 5, 7, 180, 181, 182, 183, 184};
  for (int run = 0; run < 4 * 11; run++) {
    products[run % 4](a, x, y, ROWS, lengths[run / 4]);
    double digest = dot(run, a, run % 3, x, 2);
    for (int i = 0; i < ROWS; i++)
      digest = digest * 0.99 + y[i];
    printf("%a\n", digest);
  }
}
