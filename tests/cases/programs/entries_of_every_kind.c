// Bounds and conditions from tables of each width and sign, and from tables behind pointers; expect: same-output
// when forced: bounded_i32 reordered, bounded_u32 reordered, bounded_i64 reordered, bounded_u64 reordered
// when forced: tested reordered, pointer_by_the_inner_loop reordered, used_behind reordered
#include "support.h"

#define OF_TYPE(name, type)                                                                                            \
  KERNEL void bounded_##name(const type *depth, long n) {                                                              \
    for (long j = 0; j < n; j++)                                                                                       \
      for (type i = 0; i < depth[j]; i++)                                                                              \
        a[i][j] += b[i][j];                                                                                            \
  }                                                                                                                    \
  KERNEL void tested_##name(const type *cost, unsigned long n) {                                                       \
    for (unsigned long j = 0; j < n; j++)                                                                              \
      for (unsigned long i = 0; i < n; i++)                                                                            \
        if ((type)j >= cost[i])                                                                                        \
          a[i][j] += b[i][j];                                                                                          \
  }                                                                                                                    \
  static void try_##name(void) {                                                                                       \
    const long odd[] = {7, 0, -1, 127, 128, 255, 32768, INT_MAX, INT_MIN, 1L << 32, LONG_MAX, LONG_MIN};               \
    for (int n = 0; n < 12; n++) {                                                                                     \
      type table[N];                                                                                                   \
      for (int j = 0; j < N; j++)                                                                                      \
        table[j] = j % 50 == 9 ? (type)odd[n] : 60 + j % 40;                                                           \
      if (table[9] <= (type)0 || (unsigned long)table[9] < N)                                                          \
        bounded_##name(table, N);                                                                                      \
      tested_##name(table, 120);                                                                                       \
    }                                                                                                                  \
    report(0);                                                                                                         \
  }
OF_TYPE(u8, uint8_t)
OF_TYPE(i16, int16_t)
OF_TYPE(i32, int32_t)
OF_TYPE(u32, uint32_t)
OF_TYPE(i64, int64_t)
OF_TYPE(u64, uint64_t)

KERNEL void behind_each_pointer(long *const *depth, long n) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < *depth[j]; i++)
      a[i][j] += b[i][j];
}
KERNEL void on_the_diagonal(long *const *depth, long n) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < depth[j][j]; i++)
      a[i][j] += b[i][j];
}
KERNEL void down_a_column(long *const *limit, long n) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      for (long k = 0; k < limit[i][j] - 60; k++)
        a[i][j] += b[k][j];
}
KERNEL void pointer_by_the_inner_loop(long *const *limit, long n) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      if (j >= *limit[i])
        a[i][j] += b[i][j - *limit[i]];
}
KERNEL void through_an_index(const long *depth, long n) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < depth[depth[j]]; i++)
      a[i][j] += b[i][j];
}
KERNEL void two_widths(const long *depth, long n) {
  for (long j = 0; j < n; j++) {
    uint8_t low;
    memcpy(&low, depth + j, 1);
    for (long i = low / 2; i < depth[j]; i++)
      a[i][j] += b[i][j];
  }
}
KERNEL long used_behind(const long *depth, long n) {
  long i = -1, last = 0;
  for (long j = 0; j < n; j++)
    for (i = 0; i < depth[j]; i++)
      last = a[i][j] += b[i][j];
  return 10000 * i + last;
}
int main(void) {
  static long depth[2 * N], *rows[N];
  for (int j = 0; j < 2 * N; j++)
    depth[j] = j % 11 == 2 ? 0 : 50 + j % 17, rows[j / 2] = depth + j / 2;
  fill();
  try_u8(), try_i16(), try_i32(), try_u32(), try_i64(), try_u64();
  behind_each_pointer(rows, N);
  on_the_diagonal(rows, N);
  down_a_column(rows, 80);
  pointer_by_the_inner_loop(rows, N);
  through_an_index(depth, N);
  two_widths(depth, N);
  for (int n = 100; n < 104; n++)
    report(used_behind(depth, n));
}
