// What the parts of the driver share.

#define _GNU_SOURCE
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ARRAYS = 14, REGIONS = 2 * ARRAYS, RESULTS = 16, PAGE = 4096, SIZES = 10, LARGEST = PAGE << (SIZES - 1) };
enum { ZEROS, NOISE, FEW_8, FEW_16, FEW_32, FEW_64, FLOATS, DOUBLES, FEW_FLOATS, FEW_DOUBLES };
// The last four hold NaNs and both zeros.
enum { SMALL_FLOATS = FEW_DOUBLES + 1, SMALL_DOUBLES, TIED_FLOATS, TIED_DOUBLES, ZERO_FLOATS, ZERO_DOUBLES };
enum { SUBNORMAL_FLOATS = ZERO_DOUBLES + 1, SUBNORMAL_DOUBLES, NEARLY_ZEROS, HIGH_BYTES };
// Runs of zeros and of words that are a positive number in every type.
enum { SHORT_RUNS = HIGH_BYTES + 1, MIDDLING_RUNS, LONG_RUNS, FILLS };
// An odd number of words, so that no pitch in use makes rows equal.
enum { PERIOD = 8 * 4099 };
// The floating-point modes.
enum { USUAL, FLUSHED, TOWARDS_ZERO, UPWARDS, DOWNWARDS };
enum { STOPPED = -1, ABORTED = -2 };

// A kernel declares only the arrays that it has.
typedef int Kernel(const int64_t *, uint64_t *, void *, void *, void *, void *, void *, void *, void *, void *, void *,
                   void *, void *, void *, void *, void *);

typedef struct {
  int64_t bytes, fill, phase, at_end;
} Region;

// An offset into a region, or a plain number if the region is negative.
typedef struct {
  int64_t region, offset;
} Address;

typedef struct {
  Address to, value;
  int64_t bytes;
} Poke;

typedef struct {
  int64_t kernel, mode, has_gaps, poke_count, value_count;
  Region regions[REGIONS];
  Address arrays[ARRAYS];
  Poke pokes[]; // The values follow.
} Input;

typedef struct {
  int signal, returned, error, reordered, traps, stack, held, allocations;
  uint64_t work, observed, results[RESULTS];
  char message[256];
} Outcome;

// main.c
extern Outcome outcome;
extern sigjmp_buf escape;
extern volatile sig_atomic_t running;
_Noreturn void give_up(const char *why);

// shared.c or static.c
Kernel *find_kernel(const char *build, int64_t number);
int *error_code(void);

// memory.c
void map_slots(void);
char *slot(const Input *input, int64_t region);
size_t slot_bytes(const Input *input, int64_t region);
uintptr_t resolve(const Input *input, Address address);
void fill(const Input *input);

// patterns.c
extern char patterns[FILLS][PERIOD];
void make_patterns(void);

// gaps.c
void open_gaps(const Input *input, bool is_reference);
bool map_on_demand(const void *address);
void close_gaps(const Input *input);

// modes.c
void set_mode(int64_t mode);

// stack.c
void paint_stack(void);
int stack_used(void);
void note_held_stack(void);
