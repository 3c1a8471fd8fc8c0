// Runs the kernel on several sizes, and prints a digest of what it writes.
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

enum { CELLS = 40 * 40 };

int kernel(const int64_t *values, uint64_t *out, uint64_t *a0, uint64_t *a1, uint64_t *a2, uint64_t *a3);
void stop(int64_t index, int64_t length) { abort(); }

int main(void) {
  static uint64_t a[4][CELLS];
  for (int size = 5; size < 40; size += 3) {
    for (int at = 0; at < 4 * CELLS; at++)
      a[at / CELLS][at % CELLS] = at * 2654435761u;
    kernel((int64_t[]){CELLS, CELLS, CELLS, CELLS, [14] = size, 44 - size}, NULL, a[0], a[1], a[2], a[3]);
    unsigned long long digest = 0;
    for (int at = 0; at < CELLS; at++)
      digest = (digest * 31 + a[0][at]) * 31 + a[2][at];
    printf("%llx\n", digest);
  }
}
