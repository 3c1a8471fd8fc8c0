// The loop inside the one over a table ends the program in the first row; expect: same-output
// when forced: kernel original
#include "support.h"

KERNEL void kernel(int (*out)[N], int **rows, const long *room, long n, long m, long p) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < m; i++)
      for (long k = 0; k < p; k++) {
        if (k > room[j])
          stop(k);
        out[k][j] += rows[i][k];
      }
}
long room[N];
int main(void) {
  fill();
  int **rows = at_page_end(sizeof *rows);
  rows[0] = b[0];
  for (int j = 0; j < N; j++)
    room[j] = 10;
  kernel(a, rows, room, 100, 100, 100);
}
