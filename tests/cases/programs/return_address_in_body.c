// A copy in a function of its own would have another return address; expect: same-output
#include "support.h"

void *callers[N][N];

KERNEL void *mark(int n) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      if (a[i][j] == 0)
        callers[i][j] = __builtin_return_address(0);
  return __builtin_return_address(0);
}

int main(void) {
  volatile int n = N;
  void *caller = mark(n);
  report(callers[5][7] == caller);
}
