// The body replaces a null pointer to its rows before it follows that; expect: same-output
#include <stdio.h>

__attribute__((noinline)) void f(int ***slot, int **table, int ***view, long rows, long cols, int *out) {
  for (long j = 0; j < cols; j++) {
    *slot = table;
    int sum = 0;
    for (long i = 0; i < rows; i++)
      sum += (*view)[i][j];
    out[sum]++;
  }
}

int m[64][1024], *table[64], out[8];

int main(void) {
  for (int i = 0; i < 64; i++)
    table[i] = m[i];
  int **view = 0;
  f(&view, table, &view, 64, 1024, out);
  printf("%d\n", out[0]);
}
