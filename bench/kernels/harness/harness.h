// Shared by the kernels in C and C++. The command line and the output are described in bench/README.md.
#pragma once

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

static int given_shape, given_rows, given_cols;

// Returns SIZE, or ROWS, or else the kernel's own size.
static inline int read_size(int argc, char **argv, int own_size) {
    if (argc > 2) {
        given_shape = 1;
        given_rows = atoi(argv[1]);
        given_cols = atoi(argv[2]);
    }
    return argc > 1 ? atoi(argv[1]) : own_size;
}

static inline int rows_or(int from_size) { return given_shape ? given_rows : from_size; }
static inline int cols_or(int from_size) { return given_shape ? given_cols : from_size; }

// The third size of a product with a ROWS x COLS operand. It shrinks as that operand grows, to bound the work.
static inline int depth_or(int from_size) {
    if (!given_shape)
        return from_size;
    int side = given_rows < given_cols ? given_rows : given_cols;
    int affordable = (int)((1 << 25) / ((int64_t)given_rows * given_cols + 1)) + 4;
    return side < affordable ? side : affordable;
}

static inline void *allocate(size_t count, size_t width) {
    void *p = calloc(count ? count : 1, width);
    if (!p)
        abort();
    return p;
}

static inline double random_double(void) {
    static uint64_t state = 1;
    state = state * 6364136223846793005u + 1442695040888963407u;
    return (double)(int64_t)(state >> 11) * 0x1p-53 - 0.5;
}

static inline void fill(double *p, size_t count) {
    for (size_t i = 0; i < count; i++)
        p[i] = random_double();
}

static inline double *doubles(size_t count) {
    double *p = (double *)allocate(count, sizeof *p);
    fill(p, count);
    return p;
}

static inline float *floats(size_t count) {
    float *p = (float *)allocate(count, sizeof *p);
    for (size_t i = 0; i < count; i++)
        p[i] = (float)random_double();
    return p;
}

// An n x n matrix whose diagonal outweighs the rest, so that it can be factorised without pivots.
static inline double *dominant_matrix(int n) {
    double *a = doubles((size_t)n * n);
    for (size_t i = 0; i < (size_t)n; i++)
        a[i * n + i] += n;
    return a;
}

static uint64_t checksum = 0xcbf29ce484222325u;

static inline void hash(const void *p, size_t count, size_t width) {
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = 0;
        memcpy(&bits, (const char *)p + i * width, width);
        checksum = (checksum ^ bits) * 0x9e3779b97f4a7c15u;
        checksum ^= checksum >> 29;
    }
}

static inline double now(void) {
    struct timespec t;
    clock_gettime(CLOCK_MONOTONIC, &t);
    return (double)t.tv_sec + 1e-9 * (double)t.tv_nsec;
}

// A batch of calls grows until it is long enough for the clock.
struct timer {
    long batch;
    double deadline, batch_start, best;
};

static inline struct timer start_timer(void) {
    const char *budget = getenv("KERNEL_SECONDS");
    double start = now();
    struct timer timer = {1, start + (budget ? atof(budget) : 0.1), start, 1e30};
    return timer;
}

// Ends a batch, and says whether there is time for another.
static inline int next_batch(struct timer *timer) {
    double end = now(), elapsed = end - timer->batch_start;
    if (elapsed / (double)timer->batch < timer->best)
        timer->best = elapsed / (double)timer->batch;
    if (elapsed < 1e-4)
        timer->batch *= 2;
    timer->batch_start = now();
    return end < timer->deadline;
}

// Prints the checksum so far, then repeats `call` and prints its best time.
#define REPORT(call)                                                                                                   \
    do {                                                                                                               \
        printf("checksum %016llx\n", (unsigned long long)checksum);                                                    \
        struct timer timer = start_timer();                                                                            \
        do {                                                                                                           \
            for (long calls_left = timer.batch; calls_left > 0; calls_left--) {                                        \
                call;                                                                                                  \
                __asm__ volatile("" ::: "memory");                                                                     \
            }                                                                                                          \
        } while (next_batch(&timer));                                                                                  \
        fprintf(stderr, "seconds %.6e\n", timer.best);                                                                 \
    } while (0)
