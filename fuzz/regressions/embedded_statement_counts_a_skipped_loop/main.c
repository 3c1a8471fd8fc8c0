// Runs the kernel with half a billion rows that it skips, and ends it if it takes half a second of processor time.
#include <stdint.h>
#include <stdio.h>
#include <sys/time.h>

int kernel(const int64_t *values, uint64_t *out, uint64_t *a0, uint64_t *a1, uint64_t *a2, uint64_t *a3, uint64_t *a4,
           uint64_t *a5);

int main(void) {
  static uint64_t a[6][4] = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}}, out[16];
  setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = 500000}, NULL);
  kernel((int64_t[32]){3, 3, 3, 3, [14] = 4, 1 << 29}, out, a[0], a[1], a[2], a[3], a[4], a[5]);
  for (int at = 0; at < 4; at++)
    printf("%lu %lu\n", a[0][at], a[3][at]);
}
