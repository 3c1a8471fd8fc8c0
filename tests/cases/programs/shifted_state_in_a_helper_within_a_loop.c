// A helper shifts a small array, and the loop around its callers stays as written; expect: interchanged
// flags: -mllvm -inline-threshold=5
#include <stdio.h>
#include <string.h>

enum { WIDE = 200, HIGH = 120 };
static float picture[WIDE * HIGH];

static inline void shift(double *state, int count) { memmove(state + 1, state, count * sizeof *state); }

void smooth(float *line, const double *weight, int n, long step, int order);

__attribute__((noinline)) void kernel(float *a, const double *weight, int wide, int high, int rounds, int order) {
  for (int round = 0; round < rounds; round++) {
    for (int x = 0; x < wide; x++)
      smooth(a + x, weight, high, wide, order);
    printf("%a\n", a[round]);
  }
}

void smooth(float *line, const double *weight, int n, long step, int order) {
  double state[4] = {0};
  if (order == 0) {
    for (int i = 0; i < n; i++, line += step) {
      state[0] = *line + state[1] * weight[0] + state[2] * weight[1] + state[3] * weight[2];
      *line = state[0];
      shift(state, 3);
    }
    return;
  }
  double inputs[3] = {0};
  for (int i = 0; i < n; i++, line += step) {
    inputs[0] = *line;
    state[0] = inputs[0] - inputs[2] + state[1] * weight[0] + state[2] * weight[1] + state[3] * weight[2];
    *line = state[0];
    shift(inputs, 2);
    shift(state, 3);
  }
}

int main(void) {
  static volatile int wide = WIDE, high = HIGH, rounds = 2;
  const double weight[] = {0.3, -0.2, 0.1};
  for (int i = 0; i < WIDE * HIGH; i++)
    picture[i] = i * 7919 % 101 / 7.0f;
  for (int order = 0; order < rounds; order++)
    kernel(picture, weight, wide, high, rounds, order);
  double digest = 0;
  for (int i = 0; i < WIDE * HIGH; i++)
    digest = digest * 0.999 + picture[i];
  printf("%a\n", digest);
}
