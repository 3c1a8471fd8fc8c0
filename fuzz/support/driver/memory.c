// Lays out the regions of an input.

#include "driver.h"

#include <sys/mman.h>

// Each region has a slot of every size, between pages that nothing may touch.
static char *slots[REGIONS][SIZES];

void map_slots(void) {
  for (int region = 0; region < REGIONS; region++)
    for (int size = 0; size < SIZES; size++) {
      char *space = mmap(NULL, 3 * LARGEST, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
      if (space == MAP_FAILED || mprotect(space + LARGEST, (size_t)PAGE << size, PROT_READ | PROT_WRITE))
        give_up("cannot map memory");
      slots[region][size] = space + LARGEST;
    }
}

static int size_class(const Input *input, int64_t region) {
  int size = 0;
  while (PAGE << size < input->regions[region].bytes)
    size++;
  return size;
}

char *slot(const Input *input, int64_t region) { return slots[region][size_class(input, region)]; }

size_t slot_bytes(const Input *input, int64_t region) {
  return input->regions[region].bytes ? (size_t)PAGE << size_class(input, region) : 0;
}

uintptr_t resolve(const Input *input, Address address) {
  if (address.region < 0)
    return (uintptr_t)address.offset;
  const Region *region = &input->regions[address.region];
  int64_t spare = region->at_end || !region->bytes ? (PAGE << size_class(input, address.region)) - region->bytes : 0;
  return (uintptr_t)slot(input, address.region) + (uintptr_t)(spare + address.offset);
}

void fill(const Input *input) {
  for (int region = 0; region < REGIONS; region++) {
    size_t phase = (size_t)input->regions[region].phase * 8 % PERIOD;
    for (size_t done = 0, bytes = slot_bytes(input, region), step; done < bytes; done += step, phase = 0) {
      step = bytes - done < PERIOD - phase ? bytes - done : PERIOD - phase;
      memcpy(slot(input, region) + done, patterns[input->regions[region].fill] + phase, step);
    }
  }
  for (const Poke *poke = input->pokes; poke < input->pokes + input->poke_count; poke++) {
    uint64_t value = poke->value.region < 0 ? (uint64_t)poke->value.offset : resolve(input, poke->value);
    memcpy((void *)resolve(input, poke->to), &value, (size_t)poke->bytes);
  }
}
