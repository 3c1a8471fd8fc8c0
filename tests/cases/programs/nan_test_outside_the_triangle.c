// Every complex product is worked out, and only those of a triangle are added. expect: same-output
// when forced: kernel reordered, kernel original
#include <complex.h>
#include <fenv.h>
#include <stdio.h>

typedef double complex Complex;

__attribute__((noinline)) void kernel(long n, const Complex *a, const Complex *b, Complex *c) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++) {
      Complex sum = 0;
      for (long k = 0; k < n; k++) {
        const Complex product = a[i * n + k] * b[k * n + j];
        if (k <= i)
          sum += product;
      }
      c[i * n + j] = sum;
    }
}

int main(int argc, char **argv) {
  static Complex a[10000], b[10000], c[10000];
  for (int at = 0; at < 10000; at++)
    a[at] = at % 7, b[at] = at % 5 + 2;
  for (int round = 0; round < 2; round++) {
    feclearexcept(FE_ALL_EXCEPT);
    kernel(99 + argc, a, b, c);
    printf("%d %g\n", !!fetestexcept(FE_OVERFLOW), creal(c[9998]));
    a[99] = 1e308;
  }
}
