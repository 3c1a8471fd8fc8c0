// Poles, overflows, underflows and domain errors in any places leave the last one's code; expect: same-output
// when forced: kernel reordered
#include "support.h"

enum { SIDE = 96 };
double x[SIDE][SIDE], y[SIDE][SIDE], out[SIDE][SIDE];

KERNEL void kernel(void) {
  for (int j = 0; j < SIDE; j++)
    for (int i = 0; i < SIDE; i++)
      out[i][j] = j % 3 ? pow(x[i][j], y[i][j]) : log(x[i][j]) + exp(y[i][j]);
}

int main(void) {
  const double odd[] = {0, -0.0, -1, -0.5, 0.5, 2, 1e300, 1e-300, 2000, -2000, -720, INFINITY, -INFINITY, NAN};
  srand(1);
  for (int round = 0; round < 600; round++) {
    for (int n = 0; n < SIDE * SIDE; n++)
      x[n / SIDE][n % SIDE] = y[n / SIDE][n % SIDE] = 1;
    for (int count = 0; count < round % 5; count++) {
      int i = rand() % SIDE, j = rand() % SIDE;
      x[i][j] = odd[rand() % 14];
      y[i][j] = odd[rand() % 14];
    }
    errno = EINTR;
    kernel();
    printf("%d\n", errno);
  }
}
