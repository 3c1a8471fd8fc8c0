// LLVM infers for all three functions that they neither free nor synchronise.
__attribute__((noinline)) void kernel(int **rows, int m, int n) {
  for (int j = 0; j < n; j++)
    for (int i = 0; i < m; i++)
      rows[i][j] = rows[i][j] * 3 + 1;
}
__attribute__((noinline)) void caller(int **rows, int n) { kernel(rows, n, n); }
void outermost(int **rows, int n) { caller(rows, n + 1); }
