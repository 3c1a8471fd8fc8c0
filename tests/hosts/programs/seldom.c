// `program SIDE` runs a nest once, beside a loop that is always long.
#include <stdio.h>
#include <stdlib.h>

__attribute__((noinline)) void kernel(int n, double *a) {
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++)
            a[i * n + j] += j;
}

int main(int argc, char **argv) {
    int n = atoi(argv[1]);
    double *a = calloc(n * n, sizeof *a);
    kernel(n, a);
    unsigned state = a[n * n - 1];
    for (int step = 0; step < 10000000 * argc; step++)
        state = state * state + 1;
    printf("%u\n", state);
}
