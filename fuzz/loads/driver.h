// What the parts of the driver share: inputs.c draws an input, memory.c lays it out, and driver.c runs and compares.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "kernel.h"

// Each object has a page to itself, and its element 0 is ORIGIN bytes in, so that small negative indices are valid.
enum { PAGE = 4096, ORIGIN = 1024, ROWS_PER_TABLE = 10, ROW_COUNT = 3 * ROWS_PER_TABLE };
enum { INT_SIZE = sizeof(Int), POINTER_SIZE = sizeof(void *), VECTOR_SIZE = sizeof(Vector) };

// clang-format off
typedef enum {
  A, B, C,
  // The controls: integers that steer a nest.
  SIZE0, SIZE1, LIMIT0, LIMIT1, FLAG0, FLAG1, SHIFT, STRIDE, INDICES, LIMITS, FLAGS,
  OUT0, OUT1, ROWS0, ROWS1, VECTORS, MATRIX, SIZE_REF, ROW_OUT, SPARE, CELLS, BIASED,
  // These are reached only through loaded pointers.
  FAR_SIZE, FAR_CELL, FIRST_ROW,
  OBJECT_COUNT = FIRST_ROW + ROW_COUNT,
  ARGUMENT_COUNT = FAR_SIZE,
} Object;
// clang-format on

enum { N, M, L, WIDTH, LIMIT, VALUE, SCALAR_COUNT };

// An address that holds wherever its object is placed. The offset counts bytes from element 0.
typedef struct {
  Object object;
  int offset;
} Place;

// A pointer in memory.
typedef struct {
  Place from, to;
} Link;

typedef struct {
  Int scalars[SCALAR_COUNT];
  unsigned bias;
  Place arguments[ARGUMENT_COUNT];
  Int contents[OBJECT_COUNT][PAGE / INT_SIZE];
  Link links[64];
  int link_count;
} Input;

// The bytes of an object's page from the first that the reference touched to the last.
typedef struct {
  int start, end;
} Span;

typedef enum { AT_PAGE_END, AT_PAGE_START } Placement;

// inputs.c
extern Input input;
void fill_background(void);
void draw_input(uint64_t seed);
bool aim_store_at_control(void);
void print_place(Place place);
void print_input(void);

// memory.c
extern Span spans[OBJECT_COUNT];
void map_objects(void);
void lay_out_for_tracing(void);
void lay_out_touched(Placement placement);
bool record_access(void *address, int size);
void *address_of(Place place);
bool find_place(void *address, Place *place);
void remember_memory(void);
bool find_difference(Place *place);

static inline bool is_touched(Object object) { return spans[object].start < spans[object].end; }
static inline bool is_control(Object object) { return object >= SIZE0 && object <= FLAGS; }
