// The pointers to the counts have lost their type tags, and the counts may lie on the sizes; expect: same-output
// by default: tally distributed
// when forced: tally reordered, tally original
#include "support.h"

struct table {
  int cols, rows, spare[8], *odd, *large, *histogram;
};

KERNEL void tally(struct table t[static 1], char **rows) {
  for (int j = 0; j < t->cols; j++) {
    for (int i = 0; i < t->rows; i++) {
      if (rows[i][j] == 1)
        t->odd[j]++;
      else if (rows[i][j] == 4)
        t->large[j]++;
    }
    t->histogram[t->odd[j]]++;
  }
}

int main(void) {
  enum { ROWS = 40 };
  char *rows[ROWS];
  for (int i = 0; i < ROWS; i++) {
    rows[i] = at_page_end(N);
    for (int j = 0; j < N; j++)
      rows[i][j] = (i * 7 + j * j) % 5;
  }
  tally(&(struct table){N, ROWS, {0}, a[0], a[1], c}, rows);
  report(0);
  // A column with four ones adds a row.
  int *arena = calloc(100, sizeof *arena);
  struct table *own = (struct table *)(arena + 4);
  *own = (struct table){12, 20, {0}, b[0], b[1], arena + 1};
  tally(own, rows);
  report(own->rows);
}
