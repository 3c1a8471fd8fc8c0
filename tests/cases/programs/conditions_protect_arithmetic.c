// Each operation would raise a flag where its condition fails; expect: interchanged
// when forced: kernel_ reordered
// flags: -march=x86-64-v3 -fno-math-errno
#include <fenv.h>
#include <math.h>
#include <stdio.h>

enum { N = 600 };
double in[N][N], weight[N], out[N][N];
int wanted[N][N], whole[N][N];
float narrow[N][N];

#define KERNEL(name, statement)                                                                                        \
  __attribute__((noinline)) void kernel_##name(int n) {                                                                \
    for (int j = 0; j < n; j++)                                                                                        \
      for (int i = 0; i < n; i++) {                                                                                    \
        statement;                                                                                                     \
      }                                                                                                                \
  }

KERNEL(quotient, if (wanted[i][j]) out[i][j] = out[i][j] / in[i][j])
KERNEL(reciprocal, if (in[i][j] != 0) out[i][j] = 1 / in[i][j])
KERNEL(chosen, out[i][j] = in[i][j] != 0 ? 3 / in[i][j] : 0)
KERNEL(chosen_chain, double x = in[i][j]; out[i][j] = x != 0 ? 3 / x + 1 : 7)
KERNEL(root, if (in[i][j] >= 0) out[i][j] = sqrt(in[i][j]))
KERNEL(chosen_root, out[i][j] = in[i][j] >= 0 ? sqrt(in[i][j]) : 0)
KERNEL(square, if (in[i][j] < 100) out[i][j] = in[i][j] * in[i][j] + 1)
KERNEL(difference, if (wanted[i][j]) out[i][j] = 1 / (in[i][j] - out[i][j]))
KERNEL(truncated, if (in[i][j] < 100) whole[i][j] = in[i][j])
KERNEL(narrowed, if (in[i][j] < 100) narrow[i][j] = in[i][j])
KERNEL(invariant, if (wanted[i][j]) out[i][j] = 1 / weight[i])
KERNEL(invariant_in_a_chain, if (wanted[i][j]) out[i][j + 1] = out[i][j] / 8 + 1 / weight[i])

int main(void) {
  void (*const volatile kernels[])(int) = {kernel_quotient,  kernel_reciprocal, kernel_chosen,    kernel_chosen_chain,
                                           kernel_root,      kernel_chosen_root, kernel_square,   kernel_difference,
                                           kernel_truncated, kernel_narrowed,   kernel_invariant, kernel_invariant_in_a_chain};
  for (unsigned at = 0; at < sizeof kernels / sizeof *kernels; at++) {
    static const double values[] = {2, 0, -4, 1e300, 8};
    for (int n = 0; n < N * N; n++) {
      in[n / N][n % N] = values[n % 5];
      out[n / N][n % N] = n % 5 == 1 ? 0 : 1;
      wanted[n / N][n % N] = n % 5 != 1 && n / N != 9;
      weight[n / N] = n / N != 9;
    }
    feclearexcept(FE_ALL_EXCEPT);
    kernels[at](N - 1);
    int raised = fetestexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
    double total = 0;
    for (int n = 0; n < N * N; n++)
      total += fmin(out[n / N][n % N], 1000) + whole[n / N][n % N] + narrow[n / N][n % N];
    printf("%u: flags %d, total %a\n", at, raised, total);
  }
}
