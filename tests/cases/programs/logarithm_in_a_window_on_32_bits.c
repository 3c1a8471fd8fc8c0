// A logarithm under two conditions gets no negative argument where a pointer is narrower than a double; expect: same-output
// flags: -O3 -m32 -msse2 -mfpmath=sse
// when forced: kernel reordered
#include "support.h"

double sums[400], weights[200], in[] = {-1, 2, -3, 4};

KERNEL void kernel(const long long *sizes, double *sums, double *weights, double *in) {
  int rows = sizes[0], cols = sizes[1], planes = sizes[2], depth = sizes[3];
  int top = sizes[4], left = sizes[5], pitch = sizes[6];
  for (int dx = 0; dx < 3; dx++)
    for (int dy = 0; dy < 3; dy++)
      for (int y = 0; y < rows; y++)
        for (int x = 0; x < cols; x++)
          for (int plane = 0; plane < planes; plane++)
            if ((unsigned)(y + dy) - top < (unsigned)rows && (unsigned)(x + dx) - left < (unsigned)cols) {
              double value = in[(y + dy - top) * pitch + (x + dx - left)];
              sums[(plane * rows + y) * 80 + x] +=
                  value > 0 ? (log(value) > 0.25 ? 0.25 : 0) : weights[(plane * depth * 3 + dy) * 3 + dx];
            }
}

int main(void) {
  errno = 0;
  kernel((long long[]){1, 4, 4, 3, 1, 1, 4}, sums, weights, in);
  report(errno);
}
