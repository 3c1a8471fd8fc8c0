// Measures the most stack that a run takes, and the most that it holds while it calls out.
//
// A recursion multiplies the second by its depth.

#include "driver.h"

// How much of the stack is painted before a run, and how finely its use is measured.
enum { STACK = 64 << 10, STACK_STEP = 512, PAINT = 0xa5 };

static uintptr_t painted;

// Paints the stack below the caller's frame.
__attribute__((noinline)) void paint_stack(void) {
  char area[STACK];
  memset(area, PAINT, sizeof area);
  painted = (uintptr_t)area;
  __asm__ volatile("" : : "r"(area) : "memory");
}

int stack_used(void) {
  static char paint[STACK_STEP];
  memset(paint, PAINT, sizeof paint);
  int spared = 0;
  while (spared < STACK && !memcmp((const char *)painted + spared, paint, STACK_STEP))
    spared += STACK_STEP;
  return STACK - spared;
}

void note_held_stack(void) {
  int held = (int)(painted + STACK - (uintptr_t)__builtin_frame_address(0));
  if (painted && held > outcome.held)
    outcome.held = held;
}
