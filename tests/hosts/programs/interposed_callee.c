// A library and its program each have a function `act`, and the program passes its own.
void sums(const int *m, long rows, long cols, int *out, int (*f)(int));

#ifdef LIBRARY
int act(int x) { return x > 0 ? x : 0; }
int (*default_act)(int) = act;

void sums(const int *m, long rows, long cols, int *out, int (*f)(int)) {
  for (long j = 0; j < cols; j++) {
    int sum = 0;
    for (long i = 0; i < rows; i++)
      sum += f(m[i * cols + j]);
    out[j] = sum;
  }
}
#else
#include <stdio.h>

int m[256 * 1024], out[1024];

int act(int x) { return x + 1; }

int main(void) {
  sums(m, 256, 1024, out, act);
  printf("%d\n", out[7]);
}
#endif
