// Products as three plain loops. Prints a hash of all of `c`, with the elements around it, for each size.
#include <errno.h>
#include <stdio.h>

#define ROOM 70000
#define KERNEL(name, T) __attribute__((noinline)) void name(long m, long n, long k, const T *a, const T *b, T *c)

KERNEL(product_f64, double) {
  for (long i = 0; i < m; i++)
    for (long j = 0; j < n; j++)
      for (long p = 0; p < k; p++)
        c[i * n + j] += a[i * k + p] * b[p * n + j];
}

KERNEL(product_f32, float) {
  for (long i = 0; i < m; i++)
    for (long p = 0; p < k; p++)
      for (long j = 0; j < n; j++)
        c[i * n + j] += a[i * k + p] * b[p * n + j];
}

KERNEL(product_i32, int) {
  for (long i = 0; i < m; i++)
    for (long j = 0; j < n; j++)
      for (long p = 0; p < k; p++)
        c[i * n + j] += a[i * k + p] * b[p * n + j];
}

KERNEL(product_of_rows, float) {
  for (long i = 0; i < m; i++)
    for (long j = 0; j < n; j++) {
      float sum = 0;
      for (long p = 0; p < k; p++)
        sum += a[i * k + p] * b[j * k + p];
      c[i * n + j] = sum;
    }
}

// The last statement has two products, of which a processor with FMA could fuse either.
KERNEL(product_of_columns, double) {
  const double alpha = 0.3 * m, beta = 0.7 / (n + 1);
  for (long i = 0; i < m; i++)
    for (long j = 0; j < n; j++) {
      double sum = 0;
      for (long p = 0; p < k; p++)
        sum += a[p * m + i] * b[p * n + j];
      c[i * n + j] = alpha * sum + beta * c[i * n + j];
    }
}

static unsigned long hash(const unsigned char *bytes, long count) {
  unsigned long result = 0;
  while (count--)
    result = result * 1000003 + *bytes++;
  return result;
}

#ifdef LARGE
static const long sizes[][3] = {{151, 151, 151}};
#else
// Empty, a single line, around the edges of a tile, and beyond a block in each direction.
static const long sizes[][3] = {{0, 40, 40},  {40, 0, 40},  {40, 40, 0},  {1, 1, 1},     {1, 67, 45},
                                {67, 1, 45},  {67, 45, 1},  {7, 23, 31},  {16, 48, 16},  {17, 49, 19},
                                {33, 47, 29}, {53, 29, 41}, {9, 487, 13}, {19, 27, 259}, {51, 53, 131}};
#endif

#define RUN(name, T, divisor)                                                                                          \
  {                                                                                                                    \
    static T a[ROOM], b[ROOM], c[ROOM];                                                                                \
    for (int at = 0; at < ROOM; at++)                                                                                  \
      a[at] = (T)(at % 97 - 40) / divisor, b[at] = (T)(at % 89 - 50) / divisor, c[at] = at % 5;                        \
    for (unsigned at = 0; at < sizeof sizes / sizeof *sizes; at++) {                                                   \
      const long m = sizes[at][0], n = sizes[at][1], k = sizes[at][2];                                                 \
      errno = 0;                                                                                                       \
      name(m, n, k, a, b, c + 65);                                                                                     \
      const int code = *(volatile int *)&errno;                                                                        \
      printf(#name " %ld %ld %ld: %lx %d\n", m, n, k, hash((void *)c, (m * n + 130) * sizeof *c), code);               \
    }                                                                                                                  \
  }

int main(void) {
  RUN(product_f64, double, 7)
  RUN(product_f32, float, 7)
  RUN(product_i32, int, 1)
  RUN(product_of_rows, float, 7)
  RUN(product_of_columns, double, 7)
}
