// Calls beside an inner loop grow a vector, print, throw or recurse; expect: same-output
// by default: collect distributed, by_method distributed
// when forced: collect reordered, by_method reordered, by_method original, printing reordered, detour reordered
#include <cstdint>
#include <cstdio>
#include <stdexcept>
#include <vector>

#define KERNEL __attribute__((noinline))
#define SUM_OF_COLUMN                                                                                                  \
  unsigned sum = 0;                                                                                                    \
  for (long i = 0; i < rows; i++)                                                                                      \
  sum = 3 * sum + m[i * cols + j]

constexpr long ROWS = 64, COLS = 400;
unsigned matrix[ROWS * COLS], out[COLS];

struct Farewell {
  ~Farewell() { puts("left"); }
};

KERNEL void collect(const unsigned *m, long rows, long cols, std::vector<long> &found) {
  for (long j = 0; j < cols; j++) {
    SUM_OF_COLUMN;
    if (sum % 3 == 0)
      found.push_back(j);
  }
}

KERNEL void spoil(long j) { matrix[COLS + j + 1] += j; }

KERNEL void detour(const unsigned *m, long rows, long cols, unsigned *to) {
  for (long j = 0; j < cols; j++) {
    SUM_OF_COLUMN;
    if (sum % 50 == 0)
      spoil(j);
    to[j] += sum;
  }
}

// The original cannot take over this iteration, since the store has been made.
KERNEL void store_then_call(const unsigned *m, long rows, long cols, unsigned *to) {
  for (long j = 0; j < cols; j++) {
    SUM_OF_COLUMN;
    to[j] += sum;
    if (sum % 50 == 0)
      spoil(j);
  }
}

KERNEL void printing(const unsigned *__restrict m, long rows, long cols) {
  for (long j = 0; j < cols; j++) {
    SUM_OF_COLUMN;
    printf("%u ", sum % 100);
  }
}

struct Curve {
  virtual unsigned at(unsigned x) const = 0;
};

struct Tripled : Curve {
  unsigned at(unsigned x) const override { return 3 * x; }
};

struct Picky : Curve {
  unsigned at(unsigned x) const override { return x % 97 ? x : throw std::range_error("picky"); }
};

KERNEL void by_method(const unsigned *m, long rows, long cols, const Curve &curve, unsigned *to) {
  Farewell farewell;
  for (long j = 0; j < cols; j++) {
    SUM_OF_COLUMN;
    to[j] = curve.at(sum);
  }
}

KERNEL void check(long j, unsigned sum) {
  out[j] = sum;
  if (j == 100)
    throw std::range_error("enough");
}

// The call is no invoke, but an exception passes through it.
KERNEL void throwing(const unsigned *__restrict m, long rows, long cols) {
  for (long j = 0; j < cols; j++) {
    SUM_OF_COLUMN;
    check(j, sum);
  }
  Farewell farewell;
  check(0, 0);
}

uintptr_t deepest;
void recursing(const unsigned *__restrict m, long rows, long cols, int depth);

KERNEL void descend(long j, unsigned sum, int depth) {
  out[j] += sum;
  if (depth == 0)
    deepest = (uintptr_t)__builtin_frame_address(0);
  else if (j == 50)
    recursing(matrix, ROWS, COLS, depth - 1);
}

// A buffer that is held during the call would be there once for each level.
KERNEL void recursing(const unsigned *__restrict m, long rows, long cols, int depth) {
  for (long j = 0; j < cols; j++) {
    SUM_OF_COLUMN;
    descend(j, sum, depth);
  }
}

template <class Run> static void show(Run run) {
  try {
    run();
  } catch (const std::exception &error) {
    puts(error.what());
  }
  unsigned digest = 0;
  for (unsigned value : out)
    digest = 31 * digest + value;
  printf("%u\n", digest);
}

int main() {
  unsigned seed = 1;
  for (unsigned &element : matrix)
    element = (seed = seed * 1664525 + 1013904223) >> 20;
  for (size_t spare : {0, 40, 1000}) {
    std::vector<long> found;
    found.reserve(spare);
    collect(matrix, ROWS, COLS, found);
    for (long j : found)
      out[j] += found.capacity();
  }
  show([] { detour(matrix, ROWS, COLS, out); });
  show([] { store_then_call(matrix, ROWS, COLS, out); });
  show([] { printing(matrix, ROWS, COLS); });
  show([] { by_method(matrix, ROWS, COLS, Tripled(), out); });
  show([] { by_method(matrix, ROWS, COLS, Picky(), out); });
  show([] { throwing(matrix, ROWS, COLS); });
  show([] { recursing(matrix, ROWS, COLS, 100); });
  printf("%d\n", (uintptr_t)__builtin_frame_address(0) - deepest < 100 * 400);
}
