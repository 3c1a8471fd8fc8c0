// A call behind an inner loop waits until another thread has filled the next column; expect: same-output
// flags: -O2 -pthread
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>

enum { R = 64, C = 1024 };
double a[R][C], out[C];
atomic_int turn;
__attribute__((noinline)) void next_column(atomic_int *t) {
  atomic_store(t, 1);
  while (atomic_load(t))
    ;
}

__attribute__((noinline)) void consume(int rows, int cols) {
  for (int j = 0; j < cols; j++) {
    double s = 0;
    for (int i = 0; i < rows; i++)
      s += a[i][j];
    out[j] = s;
    next_column(&turn);
  }
}

void *produce(void *p) {
  for (int j = 1; j <= 300; j++) {
    while (!atomic_load(&turn))
      ;
    for (int i = 0; i < R; i++)
      a[i][j] = 1;
    atomic_store(&turn, 0);
  }
  return 0;
}

int main(void) {
  pthread_t t;
  volatile int r = R, c = 300;
  pthread_create(&t, 0, produce, 0);
  consume(r, c);
  pthread_join(t, 0);
  double s = 0;
  for (int j = 0; j < C; j++)
    s += out[j];
  printf("%g\n", s);
}
