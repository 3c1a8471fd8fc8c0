// A flat counter may start or end in mid-row, be negative, wrap round, or have rows of one. expect: same-output
#include "support.h"

static long stored;

#define DIVIDED(name, type, goes_on)                                                                                   \
  KERNEL static void name(type first, type end, type length) {                                                         \
    for (type at = first; goes_on; at++) {                                                                             \
      type q = at / length, r = at % length;                                                                           \
      int *cell = &a[0][0] + ((unsigned)r + 20) * N + (unsigned)(q - first / length);                                  \
      *cell = *cell % 1000 * 3 + q % 7 + r;                                                                            \
    }                                                                                                                  \
  }

DIVIDED(signed_below, int, at < end)
DIVIDED(unsigned_until, unsigned, at != end)
DIVIDED(long_up_to, long, at <= end)

KERNEL static void wraps_late(const int *from, const int *end, int x, int y, int length) {
  for (; from != end; from++) {
    b[x][y] = b[x][y] % 1000 * 3 + *from;
    if (++x == length)
      x = 0, y++;
  }
  stored += x * 1000 + y;
}

KERNEL static void wraps_early(int count, unsigned x, unsigned y, unsigned length) {
  for (; count > 0; count--) {
    if (x >= length)
      x = 0, y += 2;
    b[x][y] = b[x][y] % 1000 * 5 + count;
    x++;
  }
  stored += x * 1000 + y;
}

int main(void) {
  fill();
  for (int length = 1; length < 12; length += 1 + length / 3)
    for (int count = 0; count < 70; count += 1 + count / 16)
      for (int first = 0; first < 14; first++) {
        signed_below(first - 7, first - 7 + count, length);
        signed_below(INT_MAX - first - count, INT_MAX - first, length);
        unsigned_until(first, first + count, length);
        unsigned_until(INT_MAX - 20u + first, INT_MAX - 20u + first + count, length);
        unsigned_until(-1u - first - count, -1u - first, length);
        long_up_to(first - 3, first + count - 4, length);
        wraps_late(a[0], a[0] + count, first, 3, length);
        wraps_early(count, first, 1, length);
      }
  report(stored);
}
