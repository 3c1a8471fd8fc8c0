// One nest on rows behind pointers, compiled for two kinds of processor. The more demanding one comes first.
#include <stdio.h>

enum { N = 256 };
#define NEST                                                                                                           \
    for (long j = 0; j < n; j++)                                                                                       \
        for (long i = 0; i < n; i++)                                                                                   \
    rows[i][j] = rows[i][j] * 3 + (int)i

__attribute__((noinline, target("bmi2"))) void wide(int **rows, long n) { NEST; }
__attribute__((noinline)) void plain(int **rows, long n) { NEST; }

int values[N][N], *rows[N];

int main(void) {
    for (int i = 0; i < N; i++)
        rows[i] = values[i * 7 % N];
    if (__builtin_cpu_supports("bmi2"))
        wide(rows, N);
    plain(rows, N);
    printf("%d\n", values[5][5]);
}
