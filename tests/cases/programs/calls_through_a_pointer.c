// A callee only computes, has effects, is unknown, or changes between columns; expect: same-output
// by default: on_sums distributed, on_elements distributed
// when forced: on_sums reordered, on_sums original, on_elements reordered, on_elements original
// when forced: in_a_field reordered, in_a_field original
#include "support.h"

typedef long (*curve)(long);

static long tripled(long x) { return 3 * x + 1; }
static long clamped(long x) { return x > 500 ? 500 : x; }
static long meddling(long x) { return a[x % 200][x % N] ^= 1, x; }
static long counting(long x) { return x + c[0]++; }

KERNEL void on_sums(const int *m, int *out, long rows, long cols, curve f) {
  for (long j = 0; j < cols; j++) {
    long sum = 0;
    for (long i = 0; i < rows; i++)
      sum += m[i * cols + j];
    out[j] = f(sum);
  }
}

KERNEL void on_elements(const int *m, int *out, long rows, long cols, curve f) {
  for (long j = 0; j < cols; j++) {
    long sum = 0;
    for (long i = 0; i < rows; i++)
      sum += f(m[i * cols + j]);
    out[j] = sum;
  }
}

// The store to `next` may replace the callee.
KERNEL void in_a_field(const int *m, int *out, long rows, long cols, const curve *f, curve *next) {
  for (long j = 0; j < cols; j++) {
    long sum = 0;
    for (long i = 0; i < rows; i++)
      sum += m[i * cols + j];
    out[j] = (*f)(sum);
    next[j] = clamped;
  }
}

KERNEL void taking_turns(const int *m, int *out, long rows, long cols, curve f, curve g) {
  for (long j = 0; j < cols; j++) {
    long sum = 0;
    for (long i = 0; i < rows; i++)
      sum += m[i * cols + j];
    out[j] = f(sum);
    curve spare = f;
    f = g, g = spare;
  }
}

// Only the C library has the code of the last.
volatile curve curves[] = {tripled, clamped, meddling, counting, labs};

int main(void) {
  for (int at = 0; at < 5; at++) {
    fill();
    on_sums(*a, b[0], N, N, curves[at]);
    on_elements(*a, b[1], N, N, curves[at]);
    curve table[N + 1];
    for (int place = 0; place <= N; place += N / 2) {
      table[place] = curves[at];
      in_a_field(*a, b[2 + place / 8], N, N, table + place, table);
    }
    taking_turns(*a, b[3], N, N, curves[at], curves[1]);
    report(at);
  }
  // No call is made.
  on_elements(*a, c, 0, N, 0);
  report(0);
}
