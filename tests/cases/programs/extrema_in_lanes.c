// Lanes find the winner that the loop finds, among ties, zeros of both signs and NaNs; expect: same-output
// by default: kernel_ widened
#include "support.h"

enum { LONGEST = 700 };
float x[LONGEST], y[LONGEST];
short small[LONGEST];

#define POSITION(name, type, test)                                                                                     \
  KERNEL long kernel_##name(const type *from, long n, type *winner) {                                                  \
    type best = *winner;                                                                                               \
    long at = -1;                                                                                                      \
    for (long i = 0; i < n; i++)                                                                                       \
      if (from[i] test best)                                                                                           \
        best = from[i], at = i;                                                                                        \
    *winner = best;                                                                                                    \
    return at;                                                                                                         \
  }

POSITION(first_greatest, float, >)
POSITION(last_greatest, float, >=)
POSITION(first_least, float, <)
POSITION(last_least, float, <=)
POSITION(first_of_integers, short, >)

// It takes a NaN, and then whatever follows.
KERNEL float kernel_macro(const float *from, long n, float best) {
  for (long i = 0; i < n; i++)
    best = best > from[i] ? best : from[i];
  return best;
}

KERNEL const float *kernel_backwards(const float *from, long n, float best) {
  const float *winner = 0;
  for (const float *at = from + n; at != from;)
    if (*--at < best)
      best = *at, winner = at;
  return winner;
}

KERNEL float kernel_with_a_second_value(const float *from, const float *other, long n, float best) {
  float kept = 7;
  for (long i = 0; i < n; i++) {
    float own = other[i];
    if (from[i] > best)
      best = from[i], kept = own;
  }
  return kept;
}

KERNEL float kernel_residual(float *to, const float *from, long n, float error) {
  for (long i = 0; i < n; i++) {
    float next = 0.5f * (from[i] + from[i + 1]);
    error = fmaxf(error, fabsf(next - to[i]));
    to[i] = next;
  }
  return error;
}

static uint64_t digest;

static void note(long number) { digest = (digest ^ number) * 0x100000001b3u; }

static void note_float(float number) {
  uint32_t bits;
  memcpy(&bits, &number, sizeof bits);
  note(isnan(number) ? 1 : bits);
}

int main(void) {
  long (*const volatile positions[])(const float *, long, float *) = {kernel_first_greatest, kernel_last_greatest,
                                                                      kernel_first_least, kernel_last_least};
  const float values[] = {0.0f, -0.0f, -1, 1, NAN, INFINITY, -INFINITY, 2};
  const long lengths[] = {0, 1, 191, 192, 193, 207, 208, 256, 699};
  uint32_t seed = 1;
  for (int round = 0; round < 200; round++) {
    for (int i = 0; i < LONGEST; i++) {
      seed = seed * 1664525u + 1013904223u;
      // Most rounds have a few of the later values among many zeros.
      x[i] = values[(seed >> 8) % (seed >> 25 ? 2 : 2 + round % 7)];
      y[i] = i, small[i] = (seed >> 20) % 50;
    }
    for (int length = 0; length < 9; length++) {
      long n = lengths[length];
      float first = values[round % 8];
      for (int at = 0; at < 4; at++) {
        float winner = first;
        note(positions[at](x, n, &winner)), note_float(winner);
      }
      short most = round % 60;
      note(kernel_first_of_integers(small, n, &most)), note(most);
      note_float(kernel_macro(x, n, first));
      const float *least = kernel_backwards(x, n, first);
      note(least ? least - x : -1);
      note_float(kernel_with_a_second_value(x, y, n, first));
      note_float(kernel_residual(round % 5 ? y : x + 1, x, n, round % 2 ? 0.0f : -1.0f));
    }
    printf("%016llx\n", (unsigned long long)digest);
  }
}
