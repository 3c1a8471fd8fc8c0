// A signal handler multiplies its own matrices while malloc is interrupted; expect: same-output
// flags: -O2 -pthread
// when forced: kernel packed, kernel reordered
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/time.h>
#include <unistd.h>

enum { N = 96 };
static volatile sig_atomic_t ticks, size = N, last;

__attribute__((noinline)) void kernel(int n, const float *restrict a, const float *restrict b, float *restrict c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      float sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[j * n + k];
      c[i * n + j] = sum;
    }
}

static void tick(int signal) {
  float a[N * N], c[N * N];
  for (int n = 0; n < N * N; n++)
    a[n] = n % 5;
  kernel(size, a, a, c);
  last = c[N + 1], ticks++;
}

static void *nothing(void *none) { return none; }

int main(void) {
  // With a second thread in its past, malloc takes its lock.
  pthread_t thread;
  pthread_create(&thread, 0, nothing, 0), pthread_join(thread, 0);
  alarm(8);
  sigaction(SIGPROF, &(struct sigaction){.sa_handler = tick}, 0);
  setitimer(ITIMER_PROF, &(struct itimerval){{0, 4000}, {0, 4000}}, 0);
  while (ticks < 50) {
    void *volatile block = malloc(5000);
    free(block);
  }
  setitimer(ITIMER_PROF, &(struct itimerval){}, 0);
  printf("%d\n", last);
}
