// `program SIDE` runs a nest so often that it is hot at any size.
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
    for (int round = 0; round < 1000000 / (n * n); round++)
        kernel(n, a);
    printf("%f %f\n", a[n + 1], a[n * n - 1]);
}
