// This nest needs no guard, so it needs no second copy.
#include <stdio.h>

enum { N = 300 };
unsigned cell[N * N];

__attribute__((noinline)) void kernel(void) {
    for (int j = 0; j < N; j++)
        for (int i = 0; i < N; i++)
            cell[i * N + j] = 3 * cell[i * N + j] + i;
}

int main(void) {
    unsigned digest = 0;
    for (int n = 0; n < N * N; n++)
        cell[n] = n;
    kernel();
    for (int n = 0; n < N * N; n++)
        digest = digest * 31 + cell[n];
    printf("%x\n", digest);
}
