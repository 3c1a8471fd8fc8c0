// The short loops at the ends of each column must not keep the long one from its copy; expect: interchanged
// by default: kernel reordered
#include "support.h"

KERNEL void kernel(int width, int height, int lead, int tail, int radius, const int *in, int *out) {
  for (int x = 0; x < width; x++) {
    int sum = 0;
    for (int y = 0; y < lead; y++)
      sum += in[y * width + x];
    for (int y = radius; y < height - radius; y++) {
      sum += in[(y + radius) * width + x] - in[(y - radius) * width + x];
      out[y * width + x] = sum >> 3;
    }
    for (int y = 0; y < tail; y++) {
      sum -= in[(height - 1 - y) * width + x];
      out[(height - 1 - y) * width + x] = sum >> 3;
    }
  }
}

int main(void) {
  static volatile int shapes[][3] = {{250, 250, 5}, {250, 250, 1}, {250, 250, 0}, {250, 30, 14}, {250, 30, 20}, {3, 250, 5}};
  fill();
  for (int at = 0; at < 6; at++) {
    kernel(shapes[at][0], shapes[at][1], shapes[at][2], shapes[at][2], shapes[at][2], (int *)a, (int *)b);
    report(at);
  }
}
