// A search ends on a column's sum, and memory ends right behind the last element that it loads; expect: same-output
// by default: forwards distributed, window distributed, in_array distributed
// when forced: forwards reordered, forwards original, backwards reordered, window reordered, upwards reordered
// when forced: by_call reordered, by_pointers reordered, by_offsets reordered, in_array reordered
#include "support.h"

enum { ROWS = 12, PAGE = 4096, PAGES = 64, COLS = 5000 };

#define SEARCH(name, element, leave)                                                                                   \
  KERNEL long name(const float *m, long rows, long cols, long pitch) {                                                 \
    for (long j = 0; j < cols; j++) {                                                                                  \
      float sum = 0;                                                                                                   \
      for (long i = 0; i < rows; i++)                                                                                  \
        sum += element;                                                                                                \
      if (sum > 100)                                                                                                   \
        leave;                                                                                                         \
    }                                                                                                                  \
    return -1;                                                                                                         \
  }

SEARCH(forwards, m[i * pitch + j], return j)
SEARCH(backwards, m[i * pitch - j], return j)
SEARCH(upwards, m[j - i * pitch], return j)
SEARCH(window, m[i + j] * m[i], return j)
SEARCH(by_call, m[i * pitch + j], stop(j))
// Later columns have more rows.
SEARCH(growing, i <= j / 8 ? m[i * pitch + j] : 0, return j)

float *row_at[ROWS];
long start_at[ROWS];
// The last row ends first, and none of these has a fixed step from row to row, or from column to column.
SEARCH(by_pointers, row_at[i][j], return j)
SEARCH(by_offsets, m[start_at[i] + j], return j)
SEARCH(in_pairs, m[i * pitch + j + j / 2], return j)

// Its rows are more than a page apart. The search would go on beyond the array's end.
KERNEL long in_array(const float m[static ROWS * 1200], long rows) {
  for (long j = 0; j < COLS; j++) {
    float sum = 0;
    for (long i = 0; i < rows; i++)
      sum += m[i * 1200 + j];
    if (sum > 100)
      return j;
  }
  return -1;
}

static float *page_of(float *element) { return (float *)((uintptr_t)element & -PAGE); }

// A matrix of which only the pages up to column `last` are there. The last element of that column is at `place` in its
// page, and ends the search.
static float *matrix(long down, long across, long last, long place, int is_triangle) {
  float *pages = mmap(0, 2 * PAGES * PAGE, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  long last_row = is_triangle && last / 8 < ROWS ? last / 8 : ROWS - 1;
  float *end = pages + PAGES * PAGE / sizeof *end + place, *m = end - last_row * down - last * across, *open = 0;
  for (long i = 0; i <= last_row; i++)
    for (long j = is_triangle ? 8 * i : 0; j <= last; j++) {
      float *element = m + i * down + j * across;
      if (page_of(element) != open)
        mprotect(open = page_of(element), PAGE, PROT_READ | PROT_WRITE);
      *element = 1;
    }
  *end = 1000;
  return m;
}

int main(void) {
  long lasts[] = {0, 31, 32, 33, 40, 63, 64, 100, 190, 700}, pitches[] = {800, 1024, 1025, 1040, 2048, 3000};
  for (int at = 0; at < 10; at++) {
    long last = lasts[at];
    for (int which = 0; which < 6; which++) {
      for (long place = 0; place < 1024; place += 341) {
        long pitch = pitches[which];
        printf("%ld", forwards(matrix(pitch, 1, last, place, 0), ROWS, COLS, pitch));
        printf(" %ld", forwards(matrix(-pitch, 1, last, place, 0), ROWS, COLS, -pitch));
        printf(" %ld", backwards(matrix(pitch, -1, last, place, 0), ROWS, COLS, pitch));
        printf(" %ld", backwards(matrix(-pitch, -1, last, place, 0), ROWS, COLS, -pitch));
        printf(" %ld", upwards(matrix(-pitch, 1, last, place, 0), ROWS, COLS, pitch));
        printf(" %ld\n", growing(matrix(pitch, 1, last, place, 1), ROWS, COLS, pitch));
      }
    }
    for (long place = 0; place < 1024; place += 341) {
      float *m = matrix(2900, 1, last, place, 0);
      for (int i = 0; i < ROWS; i++)
        row_at[i] = m + (start_at[i] = 2900 * i);
      printf("%ld %ld", by_pointers(0, ROWS, COLS, 0), by_offsets(m, ROWS, COLS, 0));
      printf(" %ld\n", in_pairs(matrix(800, 1, last + last / 2, place, 0), ROWS, COLS, 800));
    }
    printf("%ld\n", window(matrix(1, 1, last, 1023, 0), ROWS, COLS, 0));
  }
  float *long_signal = at_page_end(3000 * sizeof *long_signal);
  for (int at = 0; at < 3000; at++)
    long_signal[at] = at < 2999 ? 0.5 : 1000;
  printf("%ld\n", window(long_signal, 200, COLS, 0));
  float *array = at_page_end(ROWS * 1200 * sizeof *array);
  array[ROWS * 1200 - 1] = 1000;
  printf("%ld\n", in_array(array, ROWS));
  by_call(matrix(800, 1, 190, 1023, 0), ROWS, COLS, 800);
}
