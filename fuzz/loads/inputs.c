// Draws the arguments and the memory of one run, and prints them.

#include <stdio.h>
#include <string.h>

#include "driver.h"

// A limit that no loop reaches, and the range of indices at which the tables hold drawn values.
enum { FAR = 500, FIRST_INDEX = -2, END_INDEX = 12 };

Input input;
static uint64_t state;
// About one value in `oddity` is unusual, and one pointer in `aliasing` points into another object. Both vary by input:
// a calm one lets the guard choose the copy, and a rough one ends the nest before it has made all its loads.
static int oddity, aliasing;

static int below(int bound) {
  state = state * 6364136223846793005u + 1442695040888963407u;
  return (state >> 33) % bound;
}

#define ONE_OF(type, ...) ((type[]){__VA_ARGS__})[below(sizeof((type[]){__VA_ARGS__}) / sizeof(type))]

static bool one_in(int count) { return below(count) == 0; }
static Int *element(Object object, int index) { return &input.contents[object][ORIGIN / INT_SIZE + index]; }
static Int *length_of(Object object, int index) {
  return element(object, (index * VECTOR_SIZE + POINTER_SIZE) / INT_SIZE);
}
static Object any_control(void) { return SIZE0 + below(FLAGS - SIZE0 + 1); }
static bool is_table(Object object) { return object >= INDICES && object <= FLAGS; }
static int draw_size(void) { return one_in(oddity) ? below(4) - 1 : 2 + below(4); }
static int draw_limit(int rarity, int bound) { return one_in(rarity) ? below(bound) : FAR; }
static void add_link(Place from, Place to) { input.links[input.link_count++] = (Link){from, to}; }

// Fills what `draw_input` leaves alone, once for all runs.
void fill_background(void) {
  for (Object object = 0; object < OBJECT_COUNT; object++)
    for (int index = 0; index < PAGE / INT_SIZE; index++)
      input.contents[object][index] = below(5);
}

static void draw_scalars(void) {
  for (int scalar = N; scalar <= L; scalar++)
    input.scalars[scalar] = draw_size();
  input.scalars[WIDTH] = one_in(oddity) ? below(7) : 12 + below(3);
  input.scalars[LIMIT] = draw_limit(oddity, ONE_OF(int, 2, 6, 40));
  input.scalars[VALUE] = below(one_in(3) ? 9 : 3);
  input.bias = ONE_OF(unsigned, 0, 1, 0x80000000, 0x80000000, -1);
}

static void draw_controls(int index) {
  *element(SIZE0, index) = draw_size();
  *element(SIZE1, index) = draw_size();
  *element(FAR_SIZE, index) = draw_size();
  *element(FAR_CELL, index) = below(6);
  *element(LIMIT0, index) = draw_limit(oddity, 6);
  *element(LIMIT1, index) = draw_limit(oddity, 30);
  *element(FLAG0, index) = one_in(oddity);
  *element(FLAG1, index) = one_in(oddity);
  *element(SHIFT, index) = below(4);
  *element(STRIDE, index) = one_in(oddity) ? below(4) : 12;
  *element(INDICES, index) = one_in(oddity) ? below(6) : index;
  *element(LIMITS, index) = draw_limit(2 * oddity, 6);
  *element(FLAGS, index) = one_in(2 * oddity);
  // Adding the bias gives back the index, in most cases by wrapping.
  unsigned biased = index - input.bias;
  memcpy((unsigned *)element(BIASED, 0) + index, &biased, sizeof biased);
}

#ifdef WRAPPING
// Moves one integer near a power of two at which a sum, a product or a size in bytes overflows, or negates it.
static void make_one_extreme(void) {
  enum { BITS = 8 * INT_SIZE };
  Object control = any_control();
  Int *target = one_in(2) ? &input.scalars[below(SCALAR_COUNT)] : element(control, is_table(control) ? below(4) : 0);
  Data power = (Data)1 << ONE_OF(int, BITS - 1, BITS - 1, BITS - 2, BITS - 3, BITS - 7, BITS - 8, BITS / 2, 31);
  Data nearby = one_in(2) ? *target : below(3) - 1;
  *target = one_in(5) ? -*target : (one_in(3) ? -power : power) + nearby;
}
#endif

static Place draw_row(int table, int index) {
  if (!one_in(10 * aliasing))
    return (Place){FIRST_ROW + table * ROWS_PER_TABLE + index + 1, 0};
  Object other = one_in(2) ? any_control() : FIRST_ROW + below(ROW_COUNT);
  return (Place){other, -INT_SIZE * below(3)};
}

static void draw_links(void) {
  input.link_count = 0;
  for (int index = -1; index < ROWS_PER_TABLE - 1; index++) {
    add_link((Place){ROWS0, index * POINTER_SIZE}, draw_row(0, index));
    add_link((Place){ROWS1, index * POINTER_SIZE}, draw_row(1, index));
    add_link((Place){VECTORS, index * VECTOR_SIZE}, draw_row(2, index));
    add_link((Place){CELLS, index * POINTER_SIZE}, (Place){one_in(4 * aliasing) ? any_control() : FAR_CELL, 0});
    *length_of(VECTORS, index) = draw_limit(2 * oddity, 6);
  }
  add_link((Place){MATRIX, 0}, one_in(2 * aliasing) ? (Place){any_control(), 0} : (Place){SPARE, 1024});
  *length_of(MATRIX, 0) = draw_limit(oddity, 30);
  add_link((Place){SIZE_REF, 0}, (Place){FAR_SIZE, 0});
}

// Somewhere at which a store changes what the nest does next.
static Place draw_store_target(void) {
  if (one_in(8))
    return one_in(2) ? (Place){MATRIX, POINTER_SIZE} : (Place){VECTORS, below(4) * VECTOR_SIZE + POINTER_SIZE};
  Object object = one_in(7) ? FAR_SIZE : any_control();
  int index = is_table(object) ? below(5) - 1 : one_in(3) ? -below(3) : 0;
  return (Place){object, index * INT_SIZE};
}

// Somewhere from which an array covers a control or another array in its first or second row.
static Place draw_overlapping_array(void) {
  Object object = one_in(4) ? A + below(3) : any_control();
  Data index = below(3);
  if (one_in(4))
    index += input.scalars[WIDTH];
  return (Place){object, -index * INT_SIZE};
}

static void draw_arguments(void) {
  Place *arguments = input.arguments;
  for (Object object = 0; object < ARGUMENT_COUNT; object++)
    arguments[object] = (Place){object, 0};
  for (Object out = OUT0; out <= OUT1; out++)
    if (one_in(aliasing > 4 ? aliasing : aliasing / 2 + below(2)))
      arguments[out] = draw_store_target();
  if (one_in(aliasing))
    arguments[ROW_OUT] = (Place){ROWS0 + below(2), below(4) * POINTER_SIZE};
  for (Object array = A; array <= C; array++)
    if (one_in(2 * aliasing))
      arguments[array] = draw_overlapping_array();
  if (one_in(3 * aliasing)) {
    Object control = any_control();
    arguments[control] = arguments[any_control()];
  }
}

void draw_input(uint64_t seed) {
  state = seed * 0x9e3779b97f4a7c15u;
  state ^= state >> 32;
  oddity = ONE_OF(int, 2, 4, 10, 1000);
  aliasing = ONE_OF(int, 2, 4, 1000);
  draw_scalars();
  for (int index = FIRST_INDEX; index < END_INDEX; index++)
    draw_controls(index);
#ifdef WRAPPING
  for (int count = below(3); count > 0; count--)
    make_one_extreme();
#endif
  draw_links();
  draw_arguments();
}

// After a traced run, may point a store that ran at a control that was loaded, and says whether it did. Blind aliasing
// mostly pairs objects that the kernel does not use.
bool aim_store_at_control(void) {
  Object out = OUT0 + below(2), loaded[OBJECT_COUNT];
  int count = 0;
  for (Object control = SIZE0; control <= FLAGS; control++)
    if (is_touched(control))
      loaded[count++] = control;
  if (count == 0 || !is_touched(out) || one_in(2))
    return false;
  Object control = loaded[below(count)];
  input.arguments[out] = (Place){control, spans[control].start - spans[out].start};
  return true;
}

void print_place(Place place) {
  static const char *const names[FIRST_ROW] = {"a",       "b",     "c",     "size0",  "size1",    "limit0",  "limit1",
                                               "flag0",   "flag1", "shift", "stride", "indices",  "limits",  "flags",
                                               "out0",    "out1",  "rows0", "rows1",  "vectors",  "matrix",  "size_ref",
                                               "row_out", "spare", "cells", "biased", "far_size", "far_cell"};
  if (place.object < FIRST_ROW)
    printf("%s", names[place.object]);
  else
    printf("row%d", place.object - FIRST_ROW);
  if (place.offset)
    printf("%+d", place.offset);
}

static void print_span(Object object) {
  enum { MOST_VALUES = 12 };
  Span span = spans[object];
  printf("  touched: %d bytes at ", span.end - span.start);
  print_place((Place){object, span.start - ORIGIN});
  if (is_control(object) || object == FAR_SIZE || object == FAR_CELL) {
    printf(", at first");
    int first = span.start / INT_SIZE;
    for (int index = first; index < span.end / INT_SIZE && index < first + MOST_VALUES; index++)
      printf(" %ld", (long)input.contents[object][index]);
  }
  printf("\n");
}

void print_input(void) {
  static const char *const names[SCALAR_COUNT] = {"n", "m", "l", "width", "limit", "value"};
  printf("  arguments (offsets in bytes):");
  for (int scalar = 0; scalar < SCALAR_COUNT; scalar++)
    printf(" %s=%ld", names[scalar], (long)input.scalars[scalar]);
  printf(" bias=%#x", input.bias);
  for (Object object = 0; object < ARGUMENT_COUNT; object++)
    if (input.arguments[object].object != object || input.arguments[object].offset) {
      printf(" ");
      print_place((Place){object, 0});
      printf("=");
      print_place(input.arguments[object]);
    }
  printf("\n");
  for (Object object = 0; object < OBJECT_COUNT; object++)
    if (is_touched(object))
      print_span(object);
}
