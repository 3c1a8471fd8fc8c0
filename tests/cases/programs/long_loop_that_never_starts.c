// A very long inner loop under a condition on the outer counter that never holds; expect: same-output
// when forced: kernel reordered
#include <stdio.h>

long cell[64][64], total[64];

__attribute__((noinline)) void kernel(int cols, int rows, int rounds) {
  for (int round = 0; round < rounds; round++)
    for (int j = 2; j < cols - 2; j++) {
      long sum = total[j];
      if (j + j > cols)
        for (int i = 0; i < rows; i++)
          sum = sum / 2 + cell[i][j];
      total[j] = sum + 1;
    }
}

int main(void) {
  for (int n = 0; n < 64 * 64; n++)
    cell[n / 64][n % 64] = n;
  volatile int sizes[][3] = {{64, 64, 2}, {6, 2000000000, 100000}};
  for (int n = 0; n < 2; n++)
    kernel(sizes[n][0], sizes[n][1], sizes[n][2]);
  printf("%ld %ld\n", total[3], total[50]);
  return 0;
}
