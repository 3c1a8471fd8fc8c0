// Inner loops accumulate in memory that is another accumulator, the matrix or the histogram; expect: interchanged
// by default: adds reordered, stores reordered, picks reordered, twice reordered
#include "support.h"

enum { ROWS = 30, COLS = 200 };
long order[128];

#define TALLY(name, key, loops)                                                                                        \
  KERNEL void name(const unsigned *m, long rows, long cols, unsigned *x, unsigned *y, unsigned *bins) {                \
    for (long j = 0; j < cols; j++) {                                                                                  \
      loops;                                                                                                           \
      bins[order[key % 128]]++;                                                                                        \
    }                                                                                                                  \
  }
#define EACH_ROW for (long i = 0; i < rows; i++)
#define ELEMENT m[i * cols + j]

TALLY(
    kernel_adds, m[j], EACH_ROW {
      if (ELEMENT > 900)
        x[j]++;
      else if (ELEMENT > 700)
        y[2 * j] += ELEMENT;
    })

TALLY(
    kernel_stores, x[j], EACH_ROW {
      x[j] = 3 * x[j] + ELEMENT;
      y[j] ^= ELEMENT;
    })

TALLY(
    kernel_picks, m[j], EACH_ROW {
      unsigned element = ELEMENT;
      if (element > 1000)
        x[j] = i;
      if (element > 990)
        y[j] = element;
    })

TALLY(kernel_twice, y[j], EACH_ROW x[j] += ELEMENT; EACH_ROW y[j] = 5 * y[j] + ELEMENT)

int main(void) {
  unsigned *m = (unsigned *)a + 1000, *x = (unsigned *)b + 1000, *far = x + 5000, *bins = x + 9000;
  unsigned *layouts[][3] = {
      {x, far, bins},     {x, x, bins},          {x, x + 1, bins},   {x, x - 1, bins},
      {x, x + 40, bins},  {x, far, x},           {x, far, far + 60}, {m - 100, far, bins},
      {x, m - 150, bins}, {m + COLS, far, bins}, {x, far, m - 100},
  };
  void (*kernels[])(const unsigned *, long, long, unsigned *, unsigned *, unsigned *) = {kernel_adds, kernel_stores,
                                                                                         kernel_picks, kernel_twice};
  for (int at = 0; at < 128; at++)
    order[at] = at * 5 % 128;
  for (int kernel = 0; kernel < 4; kernel++)
    for (int at = 0; at < sizeof layouts / sizeof *layouts; at++) {
      fill();
      kernels[kernel](m, ROWS, COLS, layouts[at][0], layouts[at][1], layouts[at][2]);
      report(at);
    }
  // Where no condition holds, the accumulators are never touched.
  memset(a, 0, sizeof a);
  unsigned *unreadable = at_page_end(0);
  kernel_adds(m, ROWS, COLS, unreadable, unreadable + 1000, bins);
  kernel_picks(m, ROWS, COLS, unreadable, unreadable + 1000, bins);
  report(0);
}
