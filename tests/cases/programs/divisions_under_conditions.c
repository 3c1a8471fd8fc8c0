// Quotients that the new inner loop does not change, and divisors that only a condition keeps from trapping; expect: interchanged
// when forced: kernel_ reordered
// flags: -march=x86-64-v3
#include "support.h"

int tile[N][N], periods[N];

#define NEST(name, type, statement)                                                                                    \
  KERNEL void kernel_##name(type n, type period) {                                                                     \
    for (type j = 0; j < n; j++)                                                                                       \
      for (type i = 0; i < n; i++)                                                                                     \
        statement;                                                                                                     \
  }

NEST(remainder, unsigned, if (b[i][j] & 1) a[i][j] += tile[i % period][j])
NEST(quotient, unsigned long, if (b[i][j] & 1) a[i][j] += tile[i / period][j])
NEST(signed_remainder, int, if (b[i][j] & 1) a[i][j] += tile[i % period][j])
NEST(one_column, long, if (b[i][j] & 1) a[i][j] += c[i / period])
NEST(loaded_divisor, unsigned, if (b[i][j] & 1) a[i][j] += tile[i % periods[i]][j])
NEST(loaded_dividend, unsigned, if (b[i][j] & 1) a[i][j] += tile[periods[i] % period][j])
NEST(each_lane, unsigned, if (b[i][j] & 1) a[i][j] += tile[i][j % period])
NEST(some_lanes, unsigned long, if (b[i][j] & 1) a[i][j] += tile[j / 16 / period][j])
NEST(as_value, int, if (b[i][j] & 1) a[i][j] += (i - 99) / period)
NEST(shared_zero, int, if (b[i][j] & i & 1) a[i][j] += 1000 / (i % 4))
NEST(shared_least, int, if (b[i][j] & i & 1) a[i][j] += (INT_MIN + i) / (period - 6) & 15)
NEST(zero, int, if (b[i][j] % 4) a[i][j] /= b[i][j] % 4)
NEST(least, int, if (b[i][j] & 1) a[i][j] = (INT_MIN + (b[i][j] & 1)) % (period - 6))
NEST(never, unsigned, if (b[i][j] > 255) a[i][j] += tile[i % period][j])

int main(void) {
  fill();
  for (int n = 0; n < N * N; n++)
    tile[n / N][n % N] = n, c[n % N] = n, periods[n % N] = 1 + n % 7;
  volatile int n = N, period = 5, zero = 0;
  kernel_remainder(n, period), kernel_quotient(n, period), kernel_signed_remainder(n, period), report(0);
  kernel_one_column(n, period), kernel_loaded_divisor(n, period), kernel_loaded_dividend(n, period), report(1);
  kernel_each_lane(n, period), kernel_some_lanes(n, period), kernel_as_value(n, period), report(4);
  kernel_shared_zero(n, period), kernel_shared_least(n, period), kernel_zero(n, period), report(2);
  kernel_least(n, period), kernel_never(n, zero), kernel_never(n, period), report(3);
}
