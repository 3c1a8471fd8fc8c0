// A loop over work arrays overwrites the bound that it loads; expect: same-output
// when forced: kernel reordered, kernel original
#include <cstdio>

struct Table {
  int cells[40 * 64], cols;
};

__attribute__((noinline)) void kernel(Table &table, int *cells, int rows, int pitch) {
  for (int j = 0; j < table.cols; j++) {
    int work[64];
    for (int i = 0; i < rows; i++)
      work[i] = cells[i * pitch + j] / 2 + i;
    for (int i = 0; i < rows; i++)
      cells[i * pitch + j] = work[rows - 1 - i] - rows + 20;
  }
}

int main() {
  static struct {
    Table table;
    int behind[128];
  } memory;
  int *cells = reinterpret_cast<int *>(&memory);
  for (volatile int rows = 39; rows <= 41; rows = rows + 2) {
    for (int n = 0; n < 40 * 64; n++)
      cells[n] = 80 + n % 7;
    memory.table.cols = 50;
    kernel(memory.table, cells, rows, 64);
    unsigned digest = memory.table.cols;
    for (int n = 0; n < 40 * 64; n++)
      digest = digest * 31 + cells[n];
    std::printf("%d %x\n", memory.table.cols, digest);
  }
}
