// A product in a function with ATTRIBUTE. Its operands are global, since an interrupt handler takes none.
#ifndef PARAMETER
#define PARAMETER void
#endif

enum { ROOM = 160 * 160 };
double a[ROOM], b[ROOM], c[ROOM];
volatile long side = 151;

__attribute__((ATTRIBUTE)) void product(PARAMETER) {
  const long n = side;
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

#ifndef KERNEL_ONLY
#include <stdio.h>

// Through a pointer, the function keeps a body of its own.
void (*volatile call)(void) = product;

int main(void) {
  for (int at = 0; at < ROOM; at++)
    a[at] = at % 7 / 3., b[at] = at % 11 / 7.;
  call();
  double sum = 0;
  for (int at = 0; at < ROOM; at++)
    sum += c[at] * (at % 13);
  printf("%a\n", sum);
}
#endif
