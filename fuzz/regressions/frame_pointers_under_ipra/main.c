// Runs the kernel, and prints what it writes.
#include <stdint.h>
#include <stdio.h>

enum { SIDE = 30, TERMS = 300, CELLS = 32 * TERMS };

int kernel(const int64_t *values, uint64_t *out, uint8_t *a0, uint32_t *a1, uint32_t *a2, uint32_t *a3, uint32_t *a4,
           int16_t *a5);
int descends(void) { return 0; }
void observe(uint64_t value) {}

int main(void) {
  static uint8_t bytes[SIDE];
  static uint32_t words[4][CELLS];
  static int16_t masks[CELLS];
  for (int at = 0; at < 4 * CELLS; at++)
    words[at / CELLS][at % CELLS] = at * 2654435761u, masks[at % CELLS] = -1, bytes[at % SIDE] = at;
  uint64_t out[2] = {0}, digest = 0;
  kernel((int64_t[28]){[14] = SIDE, SIDE, TERMS, [21] = 1}, out, bytes, words[0], words[1], words[2], words[3], masks);
  for (int at = 0; at < CELLS; at++)
    digest = digest * 31 + words[0][at];
  printf("%lx %lx %lx\n", digest, out[0], out[1]);
}
