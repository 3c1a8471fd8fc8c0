// A thread that is cancelled in a product leaks no heap memory; expect: same-output
// flags: -O2 -pthread
// when forced: kernel packed
#include <malloc.h>
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

enum { N = 1500 };
static float a[N * N], b[N * N], c[N * N];
static volatile int size = N;

__attribute__((noinline)) void kernel(int n, const float *restrict a, const float *restrict b, float *restrict c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

static void *work(void *none) {
  pthread_setcanceltype(PTHREAD_CANCEL_ASYNCHRONOUS, 0);
  for (;;)
    kernel(size, a, b, c);
}

int main(void) {
  for (int round = 0; round < 40; round++) {
    pthread_t thread;
    pthread_create(&thread, 0, work, 0);
    usleep(20000);
    pthread_cancel(thread), pthread_join(thread, 0);
  }
  struct mallinfo2 info = mallinfo2();
  printf("%zu MiB in use\n", (info.uordblks + info.hblkhd) >> 20);
}
