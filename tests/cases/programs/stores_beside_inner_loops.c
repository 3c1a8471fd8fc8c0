// Stores through a loaded index land in what the inner loops of later columns read; expect: same-output
// by default: histogram distributed, append distributed
// when forced: histogram reordered, histogram original, append reordered, straddling reordered, from_start reordered
// when forced: row_table reordered, member_sizes reordered, global_sizes reordered
#include "support.h"

enum { ROWS = 40, COLS = 300 };
typedef uint64_t __attribute__((may_alias, aligned(1))) any_word;

// Where the range of an index is known, an ordinary copy will do. A mask with this in it hides that range.
long size = 1;
#define BELOW(count, value) ((value) & ((count) * size - 1))

#define SUM_OF_COLUMN(sum, rows, element)                                                                              \
  for (long i = 0; i < (rows); i++)                                                                                    \
  sum = 3 * sum + (element)

KERNEL void histogram(const unsigned *m, long rows, long cols, unsigned *bins) {
  for (long j = 0; j < cols; j++) {
    unsigned sum = 0;
    SUM_OF_COLUMN(sum, rows, m[i * cols + j]);
    bins[BELOW(512, sum) - 256]++;
  }
}

KERNEL long append(const unsigned *m, long rows, long cols, unsigned *out) {
  long count = 0;
  for (long j = 0; j < cols; j++) {
    unsigned sum = 0;
    SUM_OF_COLUMN(sum, rows, m[i * cols + j]);
    if (sum % 4)
      out[count++] = sum;
  }
  return count;
}

// Only the last bytes of a store may reach the first element, which all columns read.
KERNEL void straddling(const unsigned *m, const unsigned *weights, long rows, long cols, char *bytes, long mask) {
  for (long j = 0; j < cols; j++) {
    unsigned sum = 0;
    SUM_OF_COLUMN(sum, rows, m[i * cols + j] * weights[i]);
    *(any_word *)(bytes + (sum & mask)) = sum * 0x100000001u;
  }
}

// The start of a later sum changes.
KERNEL void from_start(const unsigned *m, long rows, long cols, unsigned *totals, unsigned *bins) {
  for (long j = 0; j < cols; j++) {
    unsigned sum = totals[j];
    totals[j] = 0;
    SUM_OF_COLUMN(sum, rows, m[i * cols + j]);
    bins[BELOW(256, sum)] += sum;
  }
}

KERNEL void row_table(unsigned **m, long rows, long cols, unsigned **slots, unsigned *spare) {
  for (long j = 0; j < cols; j++) {
    unsigned sum = 0;
    SUM_OF_COLUMN(sum, rows, m[i][j]);
    slots[BELOW(64, sum)] = spare + sum % 100;
  }
}

struct job {
  unsigned rows, cols;
  const unsigned *m;
  unsigned *marks;
};

// The mark ahead of the pointer may be the number of rows. Once that is one, the other rows need not be readable.
KERNEL void member_sizes(struct job *job, unsigned mask, long pitch) {
  for (long j = 0, cols = job->cols; j < cols; j++) {
    unsigned sum = 0;
    SUM_OF_COLUMN(sum, job->rows, job->m[i * pitch + j]);
    job->marks[-(long)(sum & mask)] = 1;
  }
}

unsigned height;

KERNEL void global_sizes(const unsigned *m, long cols, unsigned *marks, unsigned mask, long pitch) {
  for (long j = 0; j < cols; j++) {
    unsigned sum = 0;
    SUM_OF_COLUMN(sum, height, m[i * pitch + j]);
    marks[-(long)(sum & mask)] = 1;
  }
}

_Alignas(4096) unsigned pages[ROWS][1024];

int main(void) {
  unsigned *m = (unsigned *)a + 2000, *other = (unsigned *)b;
  long end = ROWS * COLS, places[] = {-1000, -256, -255, -200, -100, -1, 0, 50, end - 1, end, end + 100, end + 256};
  for (int at = 0; at < sizeof places / sizeof *places; at++) {
    fill();
    histogram(m, ROWS, COLS, m + places[at]);
    report(append(m, ROWS, COLS, m + places[at]));
    from_start(m, ROWS, COLS, other + 2000, other + 2000 + places[at]);
    from_start(m, ROWS, COLS, m + places[at], other);
    report(0);
  }
  for (int gap = 6; gap < 26; gap++) {
    fill();
    straddling(other, m, ROWS, COLS, (char *)m - gap, 15);
    report(gap);
  }
  for (int gap = 0; gap <= 70; gap += 7) {
    unsigned *table[70 + 64] = {0};
    // While the table may change, a strip must stay within one page of each row.
    for (int i = 0; i < ROWS; i++)
      table[70 + i] = (unsigned *)memcpy(pages[i], a[4 * i], sizeof *pages) + gap * 10;
    row_table(table + 70, ROWS, COLS, table + 70 - gap, other);
    for (int at = 0; at < 70 + 64; at++)
      c[at] = table[at] >= other && table[at] < other + 100 ? table[at] - other : -1;
    report(gap);
  }

  struct job job = {ROWS, COLS, m, other + 256};
  member_sizes(&job, 255, COLS);
  height = ROWS;
  global_sizes(m, COLS, other + 512, 255, COLS);
  // The last row has only one column, and each sum is odd.
  unsigned *cut = at_page_end(((ROWS - 1) * COLS + 1) * sizeof *cut);
  for (int j = 0; j < COLS; j++)
    cut[j] = 1;
  job = (struct job){ROWS, COLS, cut, &job.rows + 1};
  member_sizes(&job, 1, COLS);
  global_sizes(cut, COLS, &height + 1, 1, COLS);
  report(job.rows + height);
}
