// Discounted returns accumulated backwards in time, both loops counting down.
#include "harness/harness.h"

__attribute__((noinline)) void kernel(int steps, int agents, double gamma, double r[steps][agents]) {
#ifndef BY_HAND
    for (int a = agents - 1; a >= 0; a--)
        for (int t = steps - 2; t >= 0; t--)
            r[t][a] += gamma * r[t + 1][a];
#else
    for (int t = steps - 2; t >= 0; t--)
        for (int a = agents - 1; a >= 0; a--)
            r[t][a] += gamma * r[t + 1][a];
#endif
}

int main(int argc, char **argv) {
    int size = read_size(argc, argv, 1000);
    int steps = rows_or(size + 1), agents = cols_or(size * 3 / 4 + 1);
    size_t count = (size_t)steps * agents;
    void *r = doubles(count);

    kernel(steps, agents, 0.99, r);
    hash(r, count, sizeof(double));
    // With no discount the values stay finite however often the kernel runs.
    REPORT(kernel(steps, agents, 0.0, r));
}
