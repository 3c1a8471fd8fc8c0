// Each step uses the last value twice, and the new inner loop changes none; expect: same-output
// The vectorizer would walk each of the 2^40 paths through the steps, and the build would never end.
// when forced: kernel reordered
#include "support.h"

#define STEP value = value * 3 + ((value + 5) >> 1);
#define TEN(steps) steps steps steps steps steps steps steps steps steps steps

KERNEL void kernel(int rows, int cols) {
  for (int j = 0; j < cols; j++)
    for (int i = 0; i < rows; i++) {
      unsigned value = b[i][0];
      TEN(STEP STEP STEP STEP)
      a[i][j] = value;
    }
}

int main(void) {
  volatile int side = N - 3;
  fill();
  kernel(side, side);
  report(0);
}
