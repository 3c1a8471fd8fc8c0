// log sets errno to one of two codes, and the last one stays; expect: interchanged
#include <errno.h>
#include <math.h>
#include <stdio.h>

enum { N = 512 };
double in[N][N], out[N][N];

__attribute__((noinline)) void kernel(void) {
  for (int j = 0; j < N; j++)
    for (int i = 0; i < N; i++)
      out[i][j] = log(in[i][j]);
}

int main(void) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      in[i][j] = 1;
  in[N - 1][0] = -1;
  in[0][N - 1] = 0;
  errno = 0;
  kernel();
  printf("%d %g\n", errno, out[1][1]);
  return 0;
}
