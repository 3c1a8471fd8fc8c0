// Maths calls of a counter. LLVM unrolls most of these loops, and works calls out with other bits than the library's.
#include <math.h>
#include <stdio.h>

enum { ROWS = 300, SHORT = 32, LONG = 1027 };
volatile int width = LONG;
float x[ROWS * LONG];
static const float exponents[SHORT] = {0.5F, 2, -1, 3, 1.5F, 2, 0.25F, -2};

__attribute__((noinline)) void short_rows(int rows, float *to) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < SHORT; j++)
      to[i * SHORT + j] *= log10f((float)(j + 1) * 0.0271F);
}

__attribute__((noinline)) void short_columns(int cols, float *to) {
  for (int j = 0; j < cols; j++)
    for (int i = 0; i < SHORT; i++)
      to[i * cols + j] += powf((float)i + 1, exponents[i]);
}

__attribute__((noinline)) void long_rows(int rows, float *to) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < LONG; j++)
      to[i * LONG + j] *= log10f((float)(j + 1) * 0.00271F);
}

__attribute__((noinline)) void by_parity(int rows, float *to) {
  for (int i = 0, cols = width; i < rows; i++)
    for (int j = 0; j < cols; j++)
      to[i * cols + j] *= sinf((float)(j & 1) * 0.0271F + 0.1626F);
}

__attribute__((noinline)) void any_rows(int rows, float *to) {
  for (int i = 0, cols = width; i < rows; i++)
    for (int j = 0; j < cols; j++)
      to[i * cols + j] *= log10f((float)(j + 1) * 0.0271F);
}

__attribute__((noinline)) void capped_rows(int rows, float *to) {
  for (int i = 0, cols = width; i < rows; i++)
    for (int j = 0; j < (cols < 20 ? cols : 20); j++)
      to[i * SHORT + j] *= log10f((float)(j + 1) * 0.0271F);
}

int main(void) {
  void (*const kernels[])(int, float *) = {short_rows, short_columns, long_rows, by_parity, any_rows, capped_rows};
  for (int k = 0; k < 6; k++) {
    for (int i = 0; i < ROWS * LONG; i++)
      x[i] = 1;
    volatile int size = ROWS;
    kernels[k](size, x);
    for (int i = 0; i < ROWS * SHORT; i += k == 1 ? ROWS : 1)
      printf("%a\n", x[i]);
  }
}
