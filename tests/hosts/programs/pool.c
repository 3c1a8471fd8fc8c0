// Stops each of many threads inside a product, and prints how many then hold a block of the pool.
//
// A product reaches a page of its results that it may not write yet, and waits in the handler of that fault.
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { N = 160, BYTES = N * N * sizeof(float), MOST_THREADS = 70 };

#ifndef LOADS
__attribute__((noinline)) void kernel(long n, const float *a, const float *b, float *c) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < n; j++)
      for (long k = 0; k < n; k++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

#endif

int claimed_blocks(void);

#ifndef LIBRARY
static void (*multiply)(long, const float *, const float *, float *);
static int (*count)(void);
static pthread_barrier_t all_inside, counted;
static _Thread_local float *results;

static void wait_for_all(int signal) {
  pthread_barrier_wait(&all_inside), pthread_barrier_wait(&counted);
  mprotect(results, BYTES, PROT_READ | PROT_WRITE);
}

static void *work(void *seed) {
  float *a = malloc(BYTES);
  for (int at = 0; at < N * N; at++)
    a[at] = (at + (intptr_t)seed) % 7;
  results = mmap(0, BYTES, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  multiply(N, a, a, results);
  intptr_t wrong = 0;
  for (int at = 0; at < N * N; at += 37) {
    volatile float sum = 0;
    for (int k = 0; k < N; k++)
      sum += a[at / N * N + k] * a[k * N + at % N];
    wrong += sum != results[at];
  }
  return (void *)wrong;
}

int main(int argc, char **argv) {
#ifdef LOADS
  void *library = dlopen(argv[2], RTLD_NOW);
  multiply = dlsym(library, "kernel"), count = dlsym(library, "claimed_blocks");
#else
  multiply = kernel, count = claimed_blocks;
#endif
  const int threads = atoi(argv[1]);
  pthread_t all[MOST_THREADS];
  pthread_barrier_init(&all_inside, 0, threads + 1), pthread_barrier_init(&counted, 0, threads + 1);
  signal(SIGSEGV, wait_for_all);
  for (intptr_t at = 0; at < threads; at++)
    pthread_create(&all[at], 0, work, (void *)at);
  pthread_barrier_wait(&all_inside);
  const int held = count();
  pthread_barrier_wait(&counted);
  intptr_t wrong = 0;
  for (int at = 0; at < threads; at++) {
    void *own;
    pthread_join(all[at], &own), wrong += (intptr_t)own;
  }
  printf("%d held, %d left, %d wrong\n", held, count(), (int)wrong);
}
#endif
