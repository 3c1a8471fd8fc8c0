// LLVM keeps a size in a phi, and loads it again only behind a store or a call; expect: same-output
// by default: select_columns distributed, weigh distributed, warn distributed, into_list distributed
// when forced: select_columns reordered, select_columns original, weigh reordered, warn reordered
// when forced: into_list reordered, into_list original
#include "support.h"
#include <stddef.h>

struct matrix {
  int rows, cols;
  double *cells;
  int count, *list;
};

#define SUM(cols)                                                                                                      \
  double sum = 0;                                                                                                      \
  for (int i = 0; i < m->rows; i++)                                                                                    \
  sum += m->cells[i * (cols) + j]

KERNEL int select_columns(struct matrix *m, int *found) {
  int count = 0;
  for (int j = 0; j < m->cols; j++) {
    SUM(m->cols);
    if (sum > 100)
      found[count++] = j + 3;
  }
  return count;
}

// Only an append loads the list's pointer.
KERNEL void into_list(struct matrix *m) {
  for (int j = 0; j < m->cols; j++) {
    SUM(m->cols);
    if (sum > 100)
      m->list[m->count++] = j + 3;
  }
}

// The size is no copy of the field: it changes only behind an append.
KERNEL int late(struct matrix *m, int *found, int *each) {
  int count = 0;
  for (int j = 0, cols = m->cols; j < cols; j++) {
    SUM(cols);
    *each = 100;
    if (sum > 100) {
      found[count++] = j;
      cols = m->cols;
    }
  }
  return count;
}

KERNEL double weigh(struct matrix *m) {
  double total = 0;
  for (int j = 0; j < m->cols; j++) {
    SUM(m->cols);
    total += exp(sum * 8);
  }
  return total;
}

struct matrix *watched;

KERNEL void shrink(int j) { watched->cols = j + 5, puts("shrunk"); }

KERNEL void warn(struct matrix *m, double *out) {
  for (int j = 0; j < m->cols; j++) {
    SUM(m->cols);
    if (sum > 100)
      shrink(j);
    out[j] = sum;
  }
}

int main(void) {
  enum { ROWS = 20, COLS = 250 };
  double *cells = at_page_end(ROWS * COLS * sizeof *cells), out[COLS] = {0};
  for (int large = 5; large < COLS; large += 47) {
    for (int at = 0; at < ROWS * COLS; at++)
      cells[at] = at == large ? 1000 : at % 7 * 0.25;
    struct matrix m = {ROWS, COLS, cells};
    report(select_columns(&m, c));
    errno = 0;
    double total = weigh(&m);
    printf("%a %d\n", total, errno);
    report(late(&m, c, &m.cols));
    // The one append overwrites the size.
    m.cols = COLS;
    printf("%d\n", select_columns(&m, &m.cols));
    m = (struct matrix){ROWS, COLS, cells, 0, c};
    into_list(&m);
    m.count = 0, m.list = &m.cols;
    into_list(&m);
    report(m.cols);
    // Without an append, the list's pointer need not be there.
    struct matrix *cut = at_page_end(offsetof(struct matrix, list));
    cut->rows = ROWS - 1, cut->cols = COLS, cut->cells = cells + COLS;
    into_list(cut);
    m.cols = COLS;
    warn(watched = &m, out);
    for (int j = 0; j < COLS; j++)
      c[j] = out[j] * 4;
    report(m.cols);
  }
}
