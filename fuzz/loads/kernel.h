// Shared by the kernels and the driver. Each kernel is compiled twice: with TRACED it is the reference, which reports
// every access, and without it is plain C for the plugin. BASE, UNSIGNED and WRAPPING choose the integers.
#pragma once

typedef unsigned BASE Data;
#ifdef UNSIGNED
typedef Data Int;
#else
typedef BASE Int;
#endif

typedef struct {
  Data *data;
  Int length;
} Vector;

// The pointers are in the order of `Object` in driver.h.
#define PARAMETERS                                                                                                     \
  Int n, Int m, Int l, Int width, Int limit, Int value, unsigned bias, Data *a, Data *b, Data *c, Int *size0,          \
      Int *size1, Int *limit0, Int *limit1, Int *flag0, Int *flag1, Int *shift, Int *stride, Int *indices,             \
      Int *limits, Int *flags, Int *out0, Int *out1, Data **rows0, Data **rows1, Vector *vectors, Vector *matrix,      \
      Int **size_ref, Data **row_out, Data *spare, Int **cells, unsigned *biased

typedef Data Function(PARAMETERS);

// A list of kernels ends with a null function.
typedef struct {
  unsigned number;
  Function *function;
} Kernel;

_Noreturn void stop(long exit);
void *touch(void *address, int size);
Int require_small(Int value);
void spend_fuel(void);

// AT marks an access. GET marks the load of an integer that goes into a bound, an index or a condition.
#ifdef TRACED
#define AT(place) (*(__typeof__(&(place)))touch(&(place), sizeof(place)))
#define GET(place) require_small(AT(place))
#define TICK spend_fuel()
#define NAME(suffix) reference_##suffix
#else
#define AT(place) (place)
#define GET(place) (place)
#define TICK
#define NAME(suffix) optimized_##suffix
#endif
