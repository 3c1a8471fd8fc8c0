// Loops that keep their order, or nearly, and gain from vector lanes. Each runs at many lengths, with its arrays at the
// end of readable memory, and overlapping.
#include <fenv.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>

#define KERNEL __attribute__((noinline))
enum { ROOM = 1 << 20 };

KERNEL void scales(long n, float by, const float *in, float *out) {
  for (long i = 0; i < n; i++)
    out[i] = out[i] / by + in[i];
}

KERNEL void within_one_array(long n, long gap, double *a) {
  for (long i = 0; i < n; i++)
    a[i + gap] -= a[i] / 3;
}

KERNEL float pulls(int n, const float *x, const float *y, const float *mass) {
  float along = 0, across = 0;
  for (int i = 0; i < n; i++) {
    float squared = x[i] * x[i] + y[i] * y[i] + 1, force = mass[i] / squared / (squared + 2);
    along += force * x[i];
    across += force * y[i];
  }
  return along - across;
}

KERNEL void gathers(int n, const int *restrict from, const float *restrict in, float *restrict out) {
  for (int i = 0; i < n; i++) {
    float far = in[from[i]], near = in[i] + 9;
    out[i] = (far - near) / near / (1 + far * far) / (3 + near);
  }
}

static inline int held(int at, int last) { return at < 0 ? 0 : at > last ? last : at; }

KERNEL void blurs_a_line(int n, int reach, const float *in, float *out) {
  for (int i = 0; i < n; i++)
    out[i] = (in[held(i - reach, n - 1)] + in[held(i + reach, n - 1)]) / 3;
}

KERNEL void filters(int rows, int cols, int taps, int step, const float *weights, const float *in, float *out) {
  for (int y = 0; y < rows; y++)
    for (int x = 0; x < cols; x++) {
      float sum = 0;
      for (int t = 0; t < taps; t++)
        sum += weights[t] * in[y * cols + held(x + step * (t - 2), cols - 1)];
      out[y * cols + x] = sum;
    }
}

#define DISTANCES(type)                                                                                                \
  KERNEL void distances_##type(long rows, long cols, const type *points, const type *centre, type *out) {              \
    for (long i = 0; i < rows; i++) {                                                                                  \
      type sum = 0;                                                                                                    \
      for (long j = 0; j < cols; j++)                                                                                  \
        sum += (points[i * cols + j] - centre[j]) * (points[i * cols + j] - centre[j]);                                \
      out[i] = sum;                                                                                                    \
    }                                                                                                                  \
  }
DISTANCES(float)
DISTANCES(double)

KERNEL void up_to_a_limit(unsigned rows, unsigned limit, unsigned long pitch, const double *a, double *x) {
  for (unsigned i = 0; i < rows; i++) {
    double sum = 0;
    for (unsigned k = 0; k < (i < limit ? i : limit); k++)
      sum += a[i * pitch + k] * x[k];
    x[i] -= sum / 4096;
  }
}

KERNEL void rounds(int n, const float *in, float *out) {
  for (int i = 0; i < n; i++)
    out[i] = roundf(in[i]);
}

static char *ends[3];

// So many modest numbers of a size, which end where memory does.
static void *numbers(int region, long count, long size) {
  static uint32_t seed = 1;
  char *start = ends[region] - count * size;
  for (long at = 0; at < count; at++) {
    double value = (int)((seed = seed * 1664525u + 1013904223u) >> 20) / 512.0 - 4;
    size == 4 ? (((float *)start)[at] = value) : (((double *)start)[at] = value);
  }
  return start;
}

static void show(const char *name, long n, const void *data, long bytes) {
  uint64_t digest = 1;
  for (long at = 0; at < bytes; at++)
    digest = (digest ^ ((const unsigned char *)data)[at]) * 0x100000001b3u;
  printf("%s %ld %016llx\n", name, n, (unsigned long long)digest);
}

static void single_loops(int n) {
  float *out = numbers(0, n + 1, 4);
  scales(n, 3, numbers(1, n, 4), out);
  scales(n, 3, out, out + 1);
  show("scales", n, out, 4 * n + 4);
  for (long gap = 1; gap <= n; gap += n - 1 + (n == 1)) {
    double *a = numbers(0, n + gap, 8);
    within_one_array(n, gap, a);
    show("within_one_array", n, a, 8 * (n + gap));
  }
  printf("pulls %a\n", pulls(n, numbers(0, n, 4), numbers(1, n, 4), numbers(2, n, 4)));
  int *from = numbers(2, n, 4);
  for (int at = 0; at < n; at++)
    from[at] = at * 7 % n;
  gathers(n, from, numbers(1, n, 4), out = numbers(0, n, 4));
  show("gathers", n, out, 4 * n);
  static const int reaches[] = {0, 1, -5, 300, 5000};
  for (int at = 0; at < 5; at++) {
    blurs_a_line(n, reaches[at], numbers(1, n, 4), out);
    show("blurs_a_line", n, out, 4 * n);
  }
  static const float odd[] = {0.49999997f, -0.5f, 2.5f, -0.0f, 8388609, -8388607.5f, 1e-40f, 3e38f, -INFINITY, -0.2f};
  static const int modes[] = {FE_UPWARD, FE_DOWNWARD, FE_TONEAREST};
  float *in = numbers(1, n, 4);
  memcpy(in, odd, n < 10 ? 0 : sizeof odd);
  for (int at = 0; at < 3; at++) {
    fesetround(modes[at]);
    rounds(n, in, out);
    show("rounds", n, out, 4 * n);
  }
}

static void nests(int rows, int cols) {
  float *out = numbers(0, rows * cols, 4);
  for (int step = -3; step <= 200; step = step < 1 ? step + 2 : step * 200) {
    filters(rows, cols, 7, step, numbers(2, 7, 4), numbers(1, rows * cols, 4), out);
    show("filters", cols, out, 4 * rows * cols);
  }
  distances_float(rows, cols, numbers(1, rows * cols, 4), numbers(2, cols, 4), out);
  show("distances_float", cols, out, 4 * rows);
  double *x = numbers(0, rows, 8);
  distances_double(rows, cols, numbers(1, rows * cols, 8), numbers(2, cols, 8), x);
  show("distances_double", cols, x, 8 * rows);
  up_to_a_limit(rows, cols, cols, numbers(1, rows * cols, 8), x);
  show("up_to_a_limit", cols, x, 8 * rows);
}

int main(void) {
  for (int at = 0; at < 3; at++) {
    ends[at] = (char *)mmap(0, 2 * ROOM, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) + ROOM;
    mprotect(ends[at], ROOM, PROT_NONE);
  }
  static const int lengths[] = {0, 1, 7, 127, 128, 129, 1024, 1025, 3001};
  for (int at = 0; at < 9; at++)
    single_loops(lengths[at]);
  static const int shapes[][2] = {{1, 1}, {9, 3}, {64, 64}, {67, 129}, {301, 130}, {301, 131}, {150, 400}, {301, 200}};
  for (int at = 0; at < 8; at++)
    nests(shapes[at][0], shapes[at][1]);
}
