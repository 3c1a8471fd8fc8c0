// The vectors of 32-bit ARM flush subnormal floats to zero.
// flags: -O2 --target=armv7a-linux-gnueabihf -mfpu=neon -ffreestanding -nostdlib -static -fuse-ld=lld
enum { N = 64 };
float a[N * N], b[N * N], c[N * N];

__attribute__((noinline)) void kernel(int n, const float *restrict a, const float *restrict b, float *restrict c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[j * n + k];
      c[i * n + j] = sum;
    }
}

// No C library for this target is installed.
static void call(int number, int first, const void *second, int third) {
  register int r7 __asm__("r7") = number, r0 __asm__("r0") = first, r2 __asm__("r2") = third;
  register const void *r1 __asm__("r1") = second;
  __asm__ volatile("svc 0" : "+r"(r0) : "r"(r7), "r"(r1), "r"(r2) : "memory");
}

void _start(void) {
  volatile int n = N;
  for (int k = 0; k < N * N; k++)
    a[k] = 1e-40f, b[k] = 1e30f;
  kernel(n, a, b, c);
  call(4, 1, c[N + 1] > 0 ? "more\n" : "zero\n", 5);
  call(1, 0, 0, 0);
}
