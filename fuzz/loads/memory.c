// Places the objects so that a load which the reference does not make is likely to fault.
//
// Each object's page lies between two unreadable ones. An object that the reference never touches is moved into one
// of those. Any other is moved until the touched part meets the end of its page, or in a second run the start.

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "driver.h"

enum { SLOT = 3 * PAGE };

Span spans[OBJECT_COUNT];
static char *arena;
static int moved_by[OBJECT_COUNT];
static char remembered[OBJECT_COUNT][PAGE];

static char *base_of(Object object) { return arena + object * SLOT + PAGE + moved_by[object]; }

void *address_of(Place place) { return base_of(place.object) + ORIGIN + place.offset; }

bool find_place(void *address, Place *place) {
  uintptr_t slot = ((uintptr_t)address - (uintptr_t)arena) / SLOT;
  if (slot >= OBJECT_COUNT)
    return false;
  *place = (Place){slot, (char *)address - base_of(slot) - ORIGIN};
  return true;
}

void map_objects(void) {
  arena = mmap(NULL, (OBJECT_COUNT + 1) * SLOT, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (Object object = 0; object < OBJECT_COUNT; object++)
    if (arena == MAP_FAILED || mprotect(base_of(object), PAGE, PROT_READ | PROT_WRITE)) {
      perror("cannot map the objects");
      exit(2);
    }
}

static void write_spans(void) {
  for (Object object = 0; object < OBJECT_COUNT; object++) {
    Span span = spans[object];
    if (is_touched(object))
      memcpy(base_of(object) + span.start, (char *)input.contents[object] + span.start, span.end - span.start);
  }
  for (Link *link = input.links; link < input.links + input.link_count; link++) {
    Span span = spans[link->from.object];
    int start = ORIGIN + link->from.offset;
    void *target = address_of(link->to);
    if (start >= span.start && start + POINTER_SIZE <= span.end)
      memcpy(address_of(link->from), &target, POINTER_SIZE);
  }
}

// Makes all objects whole and readable, with empty spans for `record_access` to widen.
void lay_out_for_tracing(void) {
  for (Object object = 0; object < OBJECT_COUNT; object++) {
    spans[object] = (Span){0, PAGE};
    moved_by[object] = 0;
  }
  write_spans();
  for (Object object = 0; object < OBJECT_COUNT; object++)
    spans[object] = (Span){PAGE, 0};
}

void lay_out_touched(Placement placement) {
  for (Object object = 0; object < OBJECT_COUNT; object++) {
    int to_edge = placement == AT_PAGE_END ? PAGE - spans[object].end : -spans[object].start;
    moved_by[object] = is_touched(object) ? to_edge : PAGE;
  }
  write_spans();
}

// An access to half a pointer, or to a length and its padding, has an effect that depends on the layout.
static bool splits_field(Object object, int start, int size) {
  if (object == VECTORS || object == MATRIX)
    return start % VECTOR_SIZE == 0 ? size < POINTER_SIZE : size > INT_SIZE;
  return (object == ROWS0 || object == ROWS1) && start % POINTER_SIZE == 0 && size < POINTER_SIZE;
}

// Returns false for an access that a valid program would not make.
bool record_access(void *address, int size) {
  Place place;
  if (!find_place(address, &place))
    return false;
  int start = ORIGIN + place.offset;
  if (start < 0 || start >= PAGE || start % size || splits_field(place.object, start, size))
    return false;
  Span *span = &spans[place.object];
  if (start < span->start)
    span->start = start;
  if (start + size > span->end)
    span->end = start + size;
  return true;
}

void remember_memory(void) {
  for (Object object = 0; object < OBJECT_COUNT; object++) {
    Span span = spans[object];
    if (is_touched(object))
      memcpy(remembered[object] + span.start, base_of(object) + span.start, span.end - span.start);
  }
}

// Finds the first byte that is not as it was remembered.
bool find_difference(Place *place) {
  for (Object object = 0; object < OBJECT_COUNT; object++)
    for (int byte = spans[object].start; byte < spans[object].end; byte++)
      if (remembered[object][byte] != base_of(object)[byte]) {
        *place = (Place){object, byte - ORIGIN};
        return true;
      }
  return false;
}
