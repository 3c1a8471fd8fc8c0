// Leaves mapped only those pages of the arrays that the reference touches.
//
// The reference starts with none, and gets each page as it faults on it. So the gaps between the rows of a pitched
// array are unmapped for the other builds, and so are the rows that an early exit keeps the nest from.

#include "driver.h"

#include <sys/mman.h>

static bool touched[ARRAYS][LARGEST / PAGE];
// The input whose reference is running.
static const Input *learning;

static void protect(char *start, size_t bytes, int access) {
  if (bytes && mprotect(start, bytes, access))
    give_up("cannot protect memory");
}

bool map_on_demand(const void *address) {
  for (int region = 0; learning && region < ARRAYS; region++) {
    size_t page = ((uintptr_t)address - (uintptr_t)slot(learning, region)) / PAGE;
    if (page < slot_bytes(learning, region) / PAGE && !touched[region][page]) {
      touched[region][page] = true;
      protect(slot(learning, region) + page * PAGE, PAGE, PROT_READ | PROT_WRITE);
      return true;
    }
  }
  return false;
}

void open_gaps(const Input *input, bool is_reference) {
  if (is_reference) {
    memset(touched, 0, sizeof touched);
    learning = input;
    // A parameter may promise that its first element is there.
    for (int array = 0; array < ARRAYS; array++)
      map_on_demand((const void *)resolve(input, input->arrays[array]));
  }
  for (int region = 0; region < ARRAYS; region++)
    for (size_t start = 0, end, pages = slot_bytes(input, region) / PAGE; start < pages; start = end + 1) {
      for (end = start; end < pages && !touched[region][end];)
        end++;
      protect(slot(input, region) + start * PAGE, (end - start) * PAGE, PROT_NONE);
    }
}

void close_gaps(const Input *input) {
  learning = NULL;
  for (int region = 0; region < ARRAYS; region++)
    protect(slot(input, region), slot_bytes(input, region), PROT_READ | PROT_WRITE);
}
