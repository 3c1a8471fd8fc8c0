// A product takes nothing from an arena whose free does nothing; expect: same-output
// flags: -O2 -Wl,--wrap=malloc,--wrap=free
// when forced: kernel packed, kernel reordered
#include <stdio.h>
#include <stdlib.h>

static _Alignas(16) char arena[8 << 20];
static size_t used;

void *__wrap_malloc(size_t bytes) {
  bytes = (bytes + 15) & -16;
  if (bytes > sizeof arena - used) {
    puts("out of memory");
    exit(1);
  }
  return arena + (used += bytes) - bytes;
}

void __wrap_free(void *block) {}

__attribute__((noinline)) void kernel(int n, const float *restrict a, const float *restrict b, float *restrict c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[j * n + k];
      c[i * n + j] = sum;
    }
}

int main(void) {
  volatile int n = 96;
  float *a = malloc(n * n * sizeof *a), *c = malloc(n * n * sizeof *c);
  for (int at = 0; at < n * n; at++)
    a[at] = at % 5;
  for (int round = 0; round < 100; round++)
    kernel(n, a, a, c);
  printf("%g\n", c[100]);
}
