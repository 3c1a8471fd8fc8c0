// Counts the bytes of machine code that a run executes, in builds with SanitizerCoverage.
//
// LLVM adds a call to each basic block after the plugin has run, and lists where the blocks start. A block is taken to
// end where the next one starts.

#include "driver.h"

// Code that is not in the list may lie behind the last block of a function.
enum { LONGEST_BLOCK = 4096 };

typedef struct {
  uintptr_t start, flags;
} Block;

// A word for each block of the library that is being loaded.
static uint32_t *lengths;

static int by_start(const void *left, const void *right) {
  uintptr_t a = (*(const Block *const *)left)->start, b = (*(const Block *const *)right)->start;
  return (a > b) - (a < b);
}

void __sanitizer_cov_trace_pc_guard_init(uint32_t *first, uint32_t *end) { lengths = first; }

void __sanitizer_cov_pcs_init(const Block *first, const Block *end) {
  size_t count = (size_t)(end - first);
  const Block **sorted = calloc(count + 1, sizeof *sorted);
  if (!sorted)
    give_up("cannot sort the blocks");
  for (size_t at = 0; at < count; at++)
    sorted[at] = first + at;
  qsort(sorted, count, sizeof *sorted, by_start);
  for (size_t at = 0; at < count; at++) {
    // The last block has no known end. It must count for something, since it may be a whole kernel.
    uintptr_t length = at + 1 < count ? sorted[at + 1]->start - sorted[at]->start : 1;
    lengths[sorted[at] - first] = length < LONGEST_BLOCK ? (uint32_t)length : LONGEST_BLOCK;
  }
  free(sorted);
}

void __sanitizer_cov_trace_pc_guard(const uint32_t *length) { outcome.work += *length; }
