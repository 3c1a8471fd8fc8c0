// Each comparison picks its own winner among ties, zeros and NaNs, in two loops and in three. expect: same-output
#include "support.h"

#define SEARCH(name, type, test)                                                                                       \
  KERNEL static void name(int depth, int rows, int cols, const type *values, type m, uint64_t *digest) {               \
    int where = -1;                                                                                                    \
    for (int j = 0; j < cols; j++)                                                                                     \
      for (int i = 0; i < rows; i++)                                                                                   \
        for (int k = 0; k < depth; k++) {                                                                              \
          int at = (k * rows + i) * cols + j, wins;                                                                    \
          type x = values[at];                                                                                         \
          wins = test;                                                                                                 \
          where = wins ? at : where;                                                                                   \
          m = wins ? x : m;                                                                                            \
        }                                                                                                              \
    uint64_t bits = 0;                                                                                                 \
    memcpy(&bits, &m, sizeof m);                                                                                       \
    *digest = (*digest ^ bits ^ bits >> 32) * 0x100000001b3u + where;                                                  \
  }

SEARCH(above, double, x > m)
SEARCH(at_most, double, x <= m)
SEARCH(not_below, double, !(x < m))
SEARCH(not_at_least, double, !(x >= m))
SEARCH(not_at_most, double, (at = -1, !(x <= m)))
SEARCH(signed_at_least, int, x >= m)
SEARCH(unsigned_below, int, (unsigned)x < (unsigned)m)

// A NaN comes out as 3.
KERNEL static double library(int rows, int cols, const double *values, double m) {
  for (int j = 0; j < cols; j++)
    for (int i = 0; i < rows; i++)
      m = fmax(m, values[i * cols + j]);
  return isnan(m) ? 3 : m;
}

int main(void) {
  const double floats[] = {NAN, -INFINITY, INFINITY, 0.0, -0.0, 1};
  const int ints[] = {INT_MIN, INT_MAX, -1, 0, 1, 2};
  uint64_t digests[8] = {0};
  srand(1);
  for (int round = 0; round < 20000; round++) {
    double x[64];
    int y[64], first = rand() % 6, kinds = 1 + rand() % 6, start = rand() % 6;
    for (int n = 0; n < 64; n++) {
      int pick = (first + rand() % kinds) % 6;
      x[n] = floats[pick];
      y[n] = ints[pick];
    }
    int depth = rand() % 4, rows = rand() % 4, cols = rand() % 6;
    above(depth, rows, cols, x, floats[start], &digests[0]);
    at_most(depth, rows, cols, x, floats[start], &digests[1]);
    not_below(depth, rows, cols, x, floats[start], &digests[2]);
    not_at_least(depth, rows, cols, x, floats[start], &digests[3]);
    not_at_most(depth, rows, cols, x, floats[start], &digests[6]);
    digests[7] = digests[7] * 31 + (int)fmin(fmax(library(depth * rows, cols, x, floats[start]), -5), 5);
    signed_at_least(depth, rows, cols, y, ints[start], &digests[4]);
    unsigned_below(depth, rows, cols, y, ints[start], &digests[5]);
  }
  for (int n = 0; n < 8; n++)
    printf("%016llx\n", (unsigned long long)digests[n]);
}
