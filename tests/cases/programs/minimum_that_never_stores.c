// Results that no candidate beats lie in memory that may only be read. expect: interchanged
#include <stdio.h>
#include <sys/mman.h>

enum { N = 256 };

__attribute__((noinline)) void kernel(int n, const int *a, const int *b, int *c) {
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        if (a[i * n + k] + b[k * n + j] < c[i * n + j])
          c[i * n + j] = a[i * n + k] + b[k * n + j];
}

int main(int argc, char **argv) {
  static int a[N * N], b[N * N];
  int *c = mmap(0, sizeof a, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  for (int at = 0; at < N * N; at++)
    a[at] = at % 97 + 1, b[at] = at % 89, c[at] = at < N * N / 2 ? 0 : at % 31;
  mprotect(c, sizeof a / 2, PROT_READ);
  // An odd side makes tiles that lie on both kinds of page.
  kernel(N - argc, a, b, c);
  long total = 0;
  for (int at = 0; at < N * N; at++)
    total = total * 31 % 1000003 + c[at];
  printf("%ld\n", total);
}
