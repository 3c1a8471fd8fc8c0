// A reflection of rows: each takes a dot product with one vector, and is then updated; expect: interchanged
#include <stdio.h>

enum { SIDE = 300 };
static double a[SIDE * SIDE], v[SIDE];

__attribute__((noinline)) void kernel(double *a, const double *v, int rows, int n, int pitch) {
  for (int i = 0; i < rows; i++) {
    double sum = 0;
    for (int j = 0; j < n; j++)
      sum += a[i * pitch + j] * v[j];
    sum *= 0.01;
    for (int j = 0; j < n; j++)
      a[i * pitch + j] -= sum * v[j];
  }
}

int main(void) {
  static volatile int pitches[] = {SIDE, SIDE - 7, 10, 0};
  for (int run = 0; run < 8; run++) {
    for (int i = 0; i < SIDE * SIDE; i++)
      a[i] = i * 7919 % 1009 / 1e3, v[i % SIDE] = i % 17 / 16.0;
    // In every other run, the vector is one of the rows.
    kernel(a, run % 2 ? a + 40 * pitches[run / 2] : v, pitches[0] - 3, pitches[1], pitches[run / 2]);
    double digest = 0;
    for (int i = 0; i < SIDE * SIDE; i++)
      digest = digest * 0.9999 + a[i];
    printf("%a\n", digest);
  }
}
