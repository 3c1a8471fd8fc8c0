// Walks a matrix by columns, then checks the result by rows. It is also C++.
enum { ROWS = 200, COLS = 300 };
static long cells[ROWS * COLS];

__attribute__((noinline)) static void add_column_numbers(long rows, long cols) {
  for (long j = 0; j < cols; j++)
    for (long i = 0; i < rows; i++)
      cells[i * cols + j] += j;
}

int main(void) {
  volatile long rows = ROWS, cols = COLS;
  add_column_numbers(rows, cols);
  for (long n = 0; n < ROWS * COLS; n++)
    if (cells[n] != n % COLS)
      return 1;
  return 0;
}
