// Sets how the processor rounds, and whether it takes subnormal numbers for zeros.

#include "driver.h"

#include <fenv.h>

static void set_flushing(bool flushes) {
#if defined __aarch64__
  const uint64_t bit = 1 << 24;
  __builtin_arm_wsr64("fpcr", (__builtin_arm_rsr64("fpcr") & ~bit) | (flushes ? bit : 0));
#elif defined __arm__
  const unsigned bit = 1 << 24;
  __builtin_arm_set_fpscr((__builtin_arm_get_fpscr() & ~bit) | (flushes ? bit : 0));
#else
  // One bit is for results (FTZ), and one for operands (DAZ).
  const unsigned bits = 0x8040;
  __builtin_ia32_ldmxcsr((__builtin_ia32_stmxcsr() & ~bits) | (flushes ? bits : 0));
#endif
}

void set_mode(int64_t mode) {
  const int roundings[] = {FE_TONEAREST, FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD, FE_DOWNWARD};
  fesetround(roundings[mode]);
  set_flushing(mode == FLUSHED);
}
