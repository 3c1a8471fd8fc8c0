// Comes before the C and C++ kernels.

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#include <cstring>
#define restrict __restrict
#define _Bool bool
extern "C" {
#else
void *memset(void *, int, size_t);
void *memcpy(void *, const void *, size_t);
void *memmove(void *, const void *, size_t);
#endif
double sqrt(double), exp(double), log(double), pow(double, double);
void put(void *to, uint64_t value, int bytes);
__attribute__((pure)) uint64_t get(const void *from, int bytes);
__attribute__((const)) uint32_t reciprocal(uint32_t value);
__attribute__((const, convergent)) uint32_t together(uint32_t value);
double halved(double value);
void stop_if(int condition);
int descends(void);
void observe(uint64_t value);
__attribute__((noreturn)) void stop(size_t index, size_t length);
#ifdef __cplusplus
}
#endif

#define ROW(name)                                                                                                      \
  typedef struct {                                                                                                     \
    name *data;                                                                                                        \
    size_t length;                                                                                                     \
  } row_##name;

#define TYPE(name, type)                                                                                               \
  typedef type name;                                                                                                   \
  typedef type __attribute__((may_alias, aligned(1))) any_##name;                                                      \
  ROW(name)                                                                                                            \
  static inline void restricted_##name(type *restrict to, const type *restrict from) { *to = *from / 2 + 1; }          \
  __attribute__((noinline)) static void set_##name(any_##name *to, type value) { *to = value; }                        \
  static inline type min_##name(type a, type b) { return a < b ? a : b; }                                              \
  static inline type max_##name(type a, type b) { return a > b ? a : b; }

TYPE(i8, int8_t)
TYPE(u8, uint8_t)
TYPE(i16, int16_t)
TYPE(u16, uint16_t)
TYPE(i32, int32_t)
TYPE(u32, uint32_t)
TYPE(i64, int64_t)
TYPE(u64, uint64_t)
TYPE(f32, float)
TYPE(f64, double)

#define VECTOR(part, lanes)                                                                                            \
  typedef part part##x##lanes __attribute__((vector_size(lanes * sizeof(part))));                                      \
  ROW(part##x##lanes)

VECTOR(f32, 4)
VECTOR(f64, 2)
VECTOR(f64, 4)
VECTOR(u16, 4)
VECTOR(u32, 4)

typedef float _Complex c32;
typedef double _Complex c64;
ROW(c32)
ROW(c64)

static inline f32 root_f32(f32 x) { return __builtin_sqrtf(__builtin_fabsf(x)); }
static inline f64 root_f64(f64 x) { return __builtin_sqrt(__builtin_fabs(x)); }

static inline f64 varied_pow(f64 x) { return pow(x, x - 300.5); }

static inline f64 loose_add(f64 a, f64 b) {
#pragma clang fp reassociate(on)
  return a + b;
}

static inline f64 loose_mul(f64 a, f64 b) {
#pragma clang fp reassociate(on)
  return a * b;
}

#pragma float_control(precise, off, push)
static inline f64 loose_min(f64 a, f64 b) { return __builtin_fmin(a, b); }
static inline f64 loose_max(f64 a, f64 b) { return __builtin_fmax(a, b); }
#pragma float_control(pop)

// Each table has two callees that only compute, one that calls the driver, and one of the driver's own.
static u32 tripled(u32 x) { return 3 * x + 1; }
static u32 folded(u32 x) { return x > 99 ? x >> 3 : x ^ 5; }
static u32 shown(u32 x) { return observe(x), x; }
static f64 squashed(f64 x) { return x / (1 + __builtin_fabs(x)); }
static f64 rectified(f64 x) { return x > 0 ? x : 0.25 * x; }
static f64 sign_shown(f64 x) { return observe(x > 0), x; }
__attribute__((used)) static u32 (*callbacks_u32[4])(u32) = {tripled, folded, shown, together};
__attribute__((used)) static f64 (*callbacks_f64[4])(f64) = {squashed, rectified, sign_shown, halved};

static inline void release(void *variable) { __builtin_free(*(void **)variable); }

static inline size_t or_stop(size_t index, size_t length) {
  if (index >= length)
    stop(index, length);
  return index;
}

// The same with a frame that LLVM keeps out of a recursive function.
static size_t or_report(size_t index, size_t length) {
  if (index >= length) {
    char message[2048];
    put(message, index, sizeof index);
    stop(get(message, sizeof index), length);
  }
  return index;
}

#define ADD_OR_RETURN(type, left, right)                                                                               \
  ({                                                                                                                   \
    type sum;                                                                                                          \
    if (__builtin_add_overflow(left, right, &sum))                                                                     \
      return 3;                                                                                                        \
    sum;                                                                                                               \
  })

#define OR_RETURN(index, length)                                                                                       \
  ({                                                                                                                   \
    size_t at = (index);                                                                                               \
    if (at >= (length)) {                                                                                              \
      out[15] = at;                                                                                                    \
      return 2;                                                                                                        \
    }                                                                                                                  \
    at;                                                                                                                \
  })
