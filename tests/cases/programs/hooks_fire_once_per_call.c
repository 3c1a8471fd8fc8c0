// A copy in a function of its own calls no hook; expect: interchanged
// flags: -finstrument-functions-after-inlining
#include "support.h"

#define UNHOOKED __attribute__((no_instrument_function))
static volatile long hooks;
UNHOOKED void __cyg_profile_func_enter(void *function, void *site) { hooks++; }
UNHOOKED void __cyg_profile_func_exit(void *function, void *site) { hooks++; }

KERNEL void kernel(int n) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      a[i][j] += b[i][j];
}

int main(void) {
  fill();
  volatile int n = N;
  long before = hooks;
  kernel(n);
  report(hooks - before);
}
