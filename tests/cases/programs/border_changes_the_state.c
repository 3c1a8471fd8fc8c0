// Only the border's code points a cursor at the input, or gives a flag its third value; expect: same-output
// flags: -ffp-contract=off
// when forced: for_next_row reordered, for_next_row original, before_a_break reordered
#include <stdio.h>

enum { ALL = 4000 };
float in[ALL], out[ALL], weights[64];

__attribute__((noinline)) int observe(long at) {
  __asm__ volatile("" ::: "memory");
  return at > 0;
}

static inline float filtered(long x, long r) {
  float sum = 0;
  for (long t = 0; t <= 2 * r; t++)
    sum += weights[t] * in[x + t];
  return sum;
}

__attribute__((noinline)) long for_next_row(long n, long r, int rows) {
  float *to = out;
  for (int y = 0; y < rows && n > 0 && r >= 0; y++) {
    float *next = out;
    for (long x = 0; x < n; x++) {
      next = out;
      if (x + r >= n)
        observe(x), next = in;
      else
        to[x] = filtered(x, r);
    }
    to = next + 20;
    observe(y);
  }
  return 0;
}

__attribute__((noinline)) long before_a_break(long n, long r, int rows) {
  float *to = out;
  for (int y = 0; y < rows && n > 0 && r >= 0; y++) {
    for (long x = 0; x < n; x++)
      if (x + r < n) {
        to[x] = filtered(x, r);
      } else if (observe(x)) {
        to = in;
        break;
      }
    to += 10;
    observe(y);
  }
  return 0;
}

__attribute__((noinline)) long within_a_row(long n, long r, int rows) {
  float *to = out;
  long flag = 0;
  for (long x = 0; x < n && r >= 0; x++)
    if (x < r) {
      observe(rows), to = in + 20, flag = 2;
    } else {
      *to = filtered(x, r);
      flag |= *to++ > 40;
    }
  return flag;
}

int main(void) {
  long (*const kernels[])(long, long, int) = {for_next_row, before_a_break, within_a_row};
  for (int k = 0; k < 3; k++) {
    for (int i = 0; i < ALL; i++)
      in[i] = (float)(i * 37 % 101), weights[i % 64] = 1.F / 16, out[i] = 0;
    volatile long n = 900, r = 7;
    long result = kernels[k](n, r, 3);
    printf("%ld %a %a %a\n", result, in[100], in[800], out[500]);
  }
}
