// Resamplers, whose windows start where no polynomial says; expect: interchanged
// by default: kernel reordered, polyphase reordered, rounded reordered, ring reordered, nearest_columns reordered
#include <math.h>
#include <stdio.h>

enum { LONG = 3000, TAPS = 64, PHASES = 32 };
static float x[4 * LONG], h[LONG * TAPS], y[200 * 200];

struct state {
  double ratio, time;
  int taps, phases;
};

// The loop ends with the input or with the output, and the time outlives it.
__attribute__((noinline)) int kernel(struct state *state, const float *x, int n, const float *h, float *y, int m) {
  int k = 0;
  double time = state->time;
  while (k < m && (int)time + state->taps < n) {
    int start = (int)time, phase = (int)((time - start) * state->phases);
    float sum = 0;
    for (int j = 0; j < state->taps; j++)
      sum += x[start + j] * h[phase * state->taps + j];
    y[k++] = sum;
    time += state->ratio;
  }
  state->time = time;
  return k;
}

__attribute__((noinline)) void polyphase(const float *x, const float *h, float *y, int m, int up, int down, int taps) {
  for (int k = 0; k < m; k++) {
    int phase = k * down % up, start = k * down / up;
    float sum = 0;
    for (int j = 0; j < taps; j++)
      sum += h[phase * taps + j] * x[start + j];
    y[k] = sum;
  }
}

__attribute__((noinline)) void rounded(const float *x, const float *h, float *y, int m, float scale, int taps) {
  for (int k = 0; k < m; k++) {
    int start = (int)floorf((k + 0.5f) * scale);
    float sum = 0;
    for (int j = 0; j < taps; j++)
      sum += h[k * taps + j] * x[start + j];
    y[k] = sum;
  }
}

__attribute__((noinline)) int ring(const float *x, const float *h, float *y, int m, int at, int size, int taps) {
  for (int k = 0; k < m; k++) {
    float sum = 0;
    for (int j = 0; j < taps; j++)
      sum += x[at + j] * h[j];
    y[k] = sum;
    if (++at == size)
      at = 0;
  }
  return at;
}

__attribute__((noinline)) void nearest_columns(const float *a, float *b, int wide, int high, int new_wide, float scale) {
  for (int column = 0; column < new_wide; column++) {
    int source = (int)(column * scale);
    for (int row = 0; row < high; row++)
      b[row * new_wide + column] = a[row * wide + source];
  }
}

static void show(double result) {
  double digest = 0;
  for (int i = 0; i < 4 * LONG; i++)
    digest = digest * 0.999 + y[i] + x[i] + h[i];
  printf("%a %a\n", result, digest);
}

int main(void) {
  for (int i = 0; i < LONG * TAPS; i++)
    h[i] = (i * 7919 % 1001 - 500) / 32768.0f, x[i % (4 * LONG)] = i % 97 / 7.0f;
  static volatile int counts[] = {0, 1, 3, 4, 255, 256, 257, 1000, LONG}, taps = TAPS;
  static float picture[512 * 512];
  for (int at = 0; at < 9; at++) {
    int m = counts[at];
    struct state state = {1.37, 0.25, taps, PHASES};
    show(kernel(&state, x, 2000, h, y, m));
    show(state.time);
    polyphase(x, h, y, m, taps + 96, taps + 83, taps);
    show(0);
    rounded(x, h, y, m, taps / 30.0f, taps);
    show(ring(x, h, y + 1, m, at, taps + 300, taps));
    // The results lie among the samples that later ones read.
    rounded(x, h, x + 70, m, taps / 70.0f, taps);
    show(0);
  }
  nearest_columns(h, picture, taps * 6, taps * 7, taps * 8, taps / 86.0f);
  for (int i = 0; i < 512 * 512; i++)
    y[i % LONG] += picture[i];
  show(0);
}
