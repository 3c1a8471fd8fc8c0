// Runs the kernel on a painted stack, and prints whether it has left all but the top 8 KiB alone.
#include <stdio.h>
#include <string.h>
#include <ucontext.h>

enum { SIZE = 40, ALLOWED = 8 << 10, PAINT = 0x5a };

void kernel(unsigned rows, unsigned cols, unsigned taps, unsigned pitch, unsigned offset, double *out, double *weights,
            double (*image)[128]);

static double out[SIZE * SIZE], weights[] = {1, 2, 3}, image[SIZE][128];

static void run(void) { kernel(SIZE, SIZE, 3, SIZE, 0, out, weights, image); }

int main(void) {
  static char stack[64 << 10];
  memset(stack, PAINT, sizeof stack);
  for (int at = 0; at < SIZE * 128; at++)
    image[at / 128][at % 128] = at % 7;
  ucontext_t caller, callee;
  getcontext(&callee);
  callee.uc_stack = (stack_t){.ss_sp = stack, .ss_size = sizeof stack};
  callee.uc_link = &caller;
  makecontext(&callee, run, 0);
  swapcontext(&caller, &callee);
  size_t spared = 0;
  while (stack[spared] == PAINT)
    spared++;
  printf("%g %s\n", out[SIZE + 1], sizeof stack - spared <= ALLOWED ? "fits" : "too deep");
}
