// Looks at the word in which the pool keeps its claims.
#include <stdint.h>

extern volatile uint64_t claims __asm__("loop_interchange.pool.64x1M") __attribute__((visibility("hidden")));

int claimed_blocks(void) { return __builtin_popcountll(claims); }
