// Long doubles, halves and vectors would raise a flag behind an exit; expect: same-output
// when forced: vec distributed
#include <fenv.h>
#include <stdio.h>

#define KERNEL __attribute__((noinline))
KERNEL long wide(const double *m, long rows, long cols) {
  for (long j = 0; j < cols; j++) {
    double sum = 0;
    for (long i = 0; i < rows; i++)
      sum += (double)(1.0L / m[i * cols + j]);
    if (sum > 100)
      return j;
  }
  return -1;
}

KERNEL long half(const _Float16 *m, long rows, long cols) {
  for (long j = 0; j < cols; j++) {
    _Float16 sum = 0;
    for (long i = 0; i < rows; i++)
      sum += m[i * cols + j];
    if (sum > 100)
      return j;
  }
  return -1;
}

typedef float v4 __attribute__((vector_size(16)));
typedef int i4 __attribute__((vector_size(16)));
KERNEL long vec(const v4 *m, long rows, long cols) {
  for (long j = 0; j < cols; j++) {
    int sum = 0;
    for (long i = 0; i < rows; i++) {
      i4 t = __builtin_convertvector(1 / m[i * cols + j], i4);
      sum += t[0] + t[1] + t[2] + t[3];
    }
    if (sum > 1000)
      return j;
  }
  return -1;
}

_Alignas(4096) double m[64 * 512];
_Alignas(4096) _Float16 h[64 * 1024];
_Alignas(4096) v4 v[64 * 256];

int main(void) {
  for (int i = 0; i < 64 * 512; i++)
    m[i] = 1;
  for (int i = 0; i < 64 * 256; i++)
    v[i] = (v4){1, 1, 1, 1};
  m[40] = 1. / 1024;
  m[41] = 0;
  h[40] = 200;
  h[41] = h[1024 + 41] = 60000;
  v[40][0] = 1. / 1024;
  v[41][0] = 0;
  feclearexcept(FE_ALL_EXCEPT);
  long j = wide(m, 64, 512);
  printf("%ld %x\n", j, fetestexcept(FE_ALL_EXCEPT));
  feclearexcept(FE_ALL_EXCEPT);
  j = half(h, 64, 1024);
  printf("%ld %x\n", j, fetestexcept(FE_ALL_EXCEPT));
  feclearexcept(FE_ALL_EXCEPT);
  j = vec(v, 64, 256);
  printf("%ld %x\n", j, fetestexcept(FE_ALL_EXCEPT));
}
