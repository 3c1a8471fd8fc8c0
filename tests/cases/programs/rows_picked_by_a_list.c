// Rows behind pointers are picked by a list of ints, which a store may reach; expect: interchanged
// by default: kernel reordered, kernel original
#include <stdio.h>

enum { ROWS = 60, COLS = 300 };
int cells[ROWS][COLS], *rows[ROWS], sums[COLS], picks[COLS];

__attribute__((noinline)) void kernel(int count, int cols, int *const *table, const int *list, int *out) {
  for (int j = 0; j < cols; j++) {
    int sum = 0;
    for (int i = 0; i < count; i++)
      sum += table[list[i]][j];
    out[j] = sum % ROWS;
  }
}

int main(void) {
  int *const targets[] = {sums, picks, cells[37], cells[1]};
  for (int at = 0; at < 4; at++) {
    for (int i = 0; i < ROWS; i++) {
      rows[i] = cells[i];
      for (int j = 0; j < COLS; j++)
        cells[i][j] = (i * 31 + j * 7) % 19, picks[j] = j * 37 % ROWS;
    }
    volatile int count = 50, cols = COLS - 1;
    kernel(count, cols, rows, picks, targets[at] + 1);
    unsigned digest = 0;
    for (int j = 0; j < COLS; j++)
      digest = digest * 31 + targets[at][j];
    printf("%x\n", digest);
  }
}
