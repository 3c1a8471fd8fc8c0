// Three nests that are inlined into `caller`, beside one of its own.
#include <stdio.h>

enum { N = 256 };
int a[N][N];

#define NEST(factor)                                                                                                   \
    for (int j = 0; j < n; j++)                                                                                        \
        for (int i = 0; i < n; i++)                                                                                    \
    a[i][j] = a[i][j] * factor + i

static void plain(int n) { NEST(3); }
static inline __attribute__((always_inline)) void always(int n) { NEST(5); }
static void helper(int n) { NEST(7); }
static void through_helper(int n) { helper(n); }

__attribute__((noinline)) void caller(int n) {
    plain(n), always(n), through_helper(n);
    NEST(9);
}

int main(void) {
    volatile int n = N;
    caller(n);
    printf("%d\n", a[7][9]);
}
