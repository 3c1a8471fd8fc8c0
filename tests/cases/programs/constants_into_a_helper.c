// A helper that stays a call never sees its caller's constants, which would change bits; expect: same-output
// flags: -fno-math-errno -mllvm -inline-threshold=-1000 -mllvm -locally-hot-callsite-threshold=-1000
// when forced: kernel_with_data reordered
#include <math.h>
#include <stdio.h>

enum { N = 96 };
double a[N * N], out[N * N];

void power(double *to, const double *from, long n, double base) {
  for (long i = 0; i < n; i++)
    to[i * n] = pow(base, from[i * n]);
}

struct Curve {
  double base, shift;
};

void power_by(double *to, const double *from, long n, const struct Curve *curve) {
  for (long i = 0; i < n; i++)
    to[i * n] = pow(curve->base, from[i * n]) + curve->shift;
}

void scale(double *to, const double *from, long n, double x, double y, double z) {
  double factor = x * y + z;
  for (long i = 0; i < n; i++)
    to[i * n] = from[i * n] * factor;
}

struct Curve with_base(const double *from, long n, double base) {
  double sum = 0;
  for (long i = 0; i < n; i++)
    sum += from[i * n];
  return (struct Curve){base, sum / N};
}

static const double bases[] = {8, 4};
static const double *const view = bases;

void power_through(double *to, const double *from, long n, const double *const *base) {
  for (long i = 0; i < n; i++)
    to[i * n] = pow(**base, from[i * n]);
}

void set(double *to, double value) { *to = value; }

void power_of_eight(double *to, const double *from, long n) { power(to, from, n, 8); }

#define KERNEL(name, call)                                                                                             \
  __attribute__((noinline)) void kernel_##name(long n, double given) {                                                 \
    for (long j = 0; j < n; j++)                                                                                       \
      call;                                                                                                            \
  }
KERNEL(argument, power(out + j, a + j, n, 8))
KERNEL(field, power_by(out + j, a + j, n, &(struct Curve){8, given}))
KERNEL(contraction, scale(out + j, a + j, n, 0.1, 10, -1))
KERNEL(result, ({ struct Curve curve = with_base(a + j, n, 8); out[n + j] = pow(curve.base, curve.shift); }))
KERNEL(pointer, power_through(out + j, a + j, n, &view))
KERNEL(stored, for (long i = 0; i < n; i++) ({ double base; set(&base, 8); out[i * n + j] = pow(base, a[i * n + j]); }))
KERNEL(nested, power_of_eight(out + j, a + j, n))
KERNEL(with_data, scale(out + j, a + j, n, given, 10, -1))

int main(void) {
  void (*volatile kernels[])(long, double) = {kernel_argument, kernel_field,  kernel_contraction, kernel_result,
                                              kernel_pointer,  kernel_stored, kernel_nested,      kernel_with_data};
  for (int at = 0; at < N * N; at++)
    a[at] = 10.1;
  for (int at = 0; at < 8; at++) {
    kernels[at](N, 0.1);
    printf("%a\n", out[N + 1]);
  }
}
