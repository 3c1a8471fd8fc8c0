// Divisions by one number give the quotients of the processor's instruction, and rounding gives the library's results.
#include <limits.h>
#include <math.h>
#include <stdio.h>

#define KERNEL __attribute__((noinline))
enum { N = 1000 };

KERNEL void without_sign(int n, const unsigned *from, unsigned divisor, unsigned *restrict to) {
  for (int i = 0; i < n; i++)
    to[i] = from[i] / divisor * 3 + (from[i] + 1) % divisor;
}

KERNEL void with_sign(int n, const int *from, int divisor, unsigned *restrict to) {
  for (int i = 0; i < n; i++)
    to[i] = (unsigned)(from[i] / divisor) * 3 + (from[i] ^ 2) % divisor;
}

// The tile's last statements run under conditions.
KERNEL void clamps(long n, long taps, const float *from, const float *weights, float *restrict to) {
  for (long i = 0; i < n; i++) {
    float sum = 0;
    for (long tap = 0; tap < taps; tap++)
      sum += weights[tap] * from[i + tap];
    to[i] = sum > 0 ? sum < 50 ? 1 / sum : 2 : sum;
  }
}

// No model has this search, so it gets a clone.
KERNEL int first_beyond(int n, const float *from, float limit, float *to) {
  for (int i = 0; i < n; i++) {
    to[i] = roundf(from[i]) + floorf(from[i] * 3);
    if (to[i] > limit)
      return i;
  }
  return -1;
}

static unsigned numbers[N], results[N];
static float floats[N + 8], others[N];

static unsigned hash(const void *values) {
  unsigned sum = 0;
  for (int at = 0; at < 4 * N; at++)
    sum = sum * 31 + ((const unsigned char *)values)[at];
  return sum;
}

int main(void) {
  volatile int n = N;
  const int edges[] = {1, 2, 3, 7, 10, 255, 641, 65536, 65537, 1 << 30, INT_MAX, INT_MIN, INT_MIN + 1, -1, -2, -7, -641};
  for (int at = 0; at < 17; at++) {
    const unsigned divisor = edges[at];
    for (unsigned i = 0; i < N; i++)
      numbers[i] = i % 3 ? (i < 500 ? i : -1u / divisor + 500 - i) * divisor + i % 5 - 2 : i * 2654435761u;
    numbers[0] = -1u, numbers[1] = INT_MAX, numbers[2] = INT_MIN;
    without_sign(n, numbers, divisor, results);
    printf("%x", hash(results));
    for (int i = 0; i < N && divisor == -1u; i++)
      numbers[i] |= 1;
    with_sign(n, (int *)numbers, divisor, results);
    printf(" %x\n", hash(results));
  }
  for (int i = 0; i < N + 8; i++)
    floats[i] = (i * 37 % 101 - 50) / 4.0f + i / 50;
  clamps(n, n / 125, floats, floats + 40, others);
  printf("%x\n", hash(others));
  for (int limit = -100; limit < 200; limit += 30) {
    const int found = first_beyond(n, floats, limit, others);
    printf("%d %x\n", found, hash(others));
  }
}
