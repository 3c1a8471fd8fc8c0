// Products with more around them than three loops, and convolutions. Prints a hash of the results for each size.
#include <math.h>
#include <stdio.h>

#define ROOM 90000
#define KERNEL(name) __attribute__((noinline)) void name(int n, int side, const float *a, const float *b, float *c, float *d)
#define FOR(i, to) for (int i = 0; i < to; i++)

KERNEL(layer_with_tanh) {
  FOR(i, n) FOR(j, n) {
    float sum = b[j];
    FOR(k, n) sum += a[i * n + k] * b[j * n + k];
    c[i * n + j] = tanhf(sum);
  }
}

KERNEL(both_gradients) {
  FOR(i, n) FOR(j, n) {
    const float slope = a[n + i * n + j];
    FOR(k, n) {
      c[i * n + k] += slope * b[j * n + k];
      d[j * n + k] += slope * a[i * n + k];
    }
  }
}

KERNEL(shortest_paths_in_order) {
  FOR(i, n) FOR(k, n) FOR(j, n) if (a[i * n + k] + b[k * n + j] < c[i * n + j]) c[i * n + j] = a[i * n + k] + b[k * n + j];
}

KERNEL(shortest_paths_by_elements) {
  FOR(i, n) FOR(j, n) FOR(k, n) {
    const float way = a[i * n + k] + b[k * n + j];
    if (way < c[i * n + j])
      c[i * n + j] = way;
  }
}

// From here on, a filter has `side` taps a side.
KERNEL(convolution_by_planes) {
  const int planes = n / 10, size = n / 4, wide = size + side;
  FOR(to, planes) FOR(y, size) FOR(x, size) {
    float sum = 0;
    FOR(from, planes) FOR(dy, side) FOR(dx, side)
      sum += a[(from * wide + y + dy) * wide + x + dx] * b[((to * planes + from) * side + dy) * side + dx];
    c[(to * size + y) * size + x] = sum;
  }
}

KERNEL(convolution_by_pixels) {
  const int planes = n / 4, size = n / 5;
  FOR(y, size) FOR(x, size) FOR(to, planes) {
    float sum = 0;
    FOR(dy, side) FOR(dx, side) FOR(from, planes)
      sum += a[((y + dy) * (size + side) + x + dx) * planes + from] * b[((to * side + dy) * side + dx) * planes + from];
    c[(y * size + x) * planes + to] = sum;
  }
}

KERNEL(padded_filter) {
  FOR(y, n) FOR(x, n) {
    float sum = 0;
    FOR(dy, side) FOR(dx, side) {
      const int row = y + dy - side / 2, column = x + dx - side / 2;
      if (row >= 0 && row < n && column >= 0 && column < n)
        sum += a[row * n + column] * b[dy * side + dx];
    }
    c[y * n + x] = sum;
  }
}

// LLVM writes the nine taps out, each under its own condition.
KERNEL(padded_three_by_three) {
  const int planes = n / 10, size = n / 4;
  FOR(to, planes) FOR(y, size) FOR(x, size) {
    float sum = 0;
    FOR(from, planes) FOR(dy, 3) FOR(dx, 3) {
      const int row = y + dy - 1, column = x + dx - 1;
      if (row < 0 || row >= size || column < 0 || column >= size)
        continue;
      sum += a[(from * size + row) * size + column] * b[((to * planes + from) * 3 + dy) * 3 + dx];
    }
    c[(to * size + y) * size + x] = sum;
  }
}

static unsigned long hash(const unsigned char *bytes, long count) {
  unsigned long result = 0;
  while (count--)
    result = result * 1000003 + *bytes++;
  return result;
}

static void run(const char *name, void kernel(int, int, const float *, const float *, float *, float *)) {
  const int sizes[][2] = {{0, 3}, {1, 3}, {3, 9}, {13, 1}, {23, 0}, {41, 4}, {163, 3}, {163, 5}};
  static float a[ROOM], b[ROOM], c[ROOM], d[ROOM];
  FOR(size, 8) {
    FOR(at, ROOM) a[at] = (at % 97 - 40) / 70.0f, b[at] = (at % 89 - 50) / 300.0f, c[at] = d[at] = at % 5 - 1;
    // Whatever is read ahead of the image shows in the sums.
    kernel(sizes[size][0], sizes[size][1], a + 1000, b, c + 65, d + 65);
    printf("%s %d: %lx %lx\n", name, size, hash((void *)c, sizeof c), hash((void *)d, sizeof d));
  }
}
#define RUN(name) run(#name, name)

int main(void) {
  RUN(layer_with_tanh), RUN(both_gradients), RUN(shortest_paths_in_order), RUN(shortest_paths_by_elements);
  RUN(convolution_by_planes), RUN(convolution_by_pixels), RUN(padded_filter), RUN(padded_three_by_three);
}
