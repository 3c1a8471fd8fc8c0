// The guard may load such a field only from the page of one that the nest is sure to load; expect: interchanged
// when forced: kernel reordered, kernel original
#include <stddef.h>
#include <stdio.h>
#include <sys/mman.h>

enum { N = 256, PAGE = 4096 };

struct job {
    const float *from;
    float *to;
    long pitch;
};

__attribute__((noinline)) void kernel(const struct job *job, long n) {
    for (long j = 0; j < n; j++)
        for (long i = 0; i < n; i++)
            if (job->from[i * n + j] > 0)
                job->to[i * job->pitch + j] = job->from[i * n + j] * 2;
}

static float from[N * N], to[N * N];

int main(void) {
    volatile long n = N;
    char *pages = mmap(0, 2 * PAGE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED || mprotect(pages + PAGE, PAGE, PROT_NONE))
        return 1;
    // No element is positive, so only the first field has to be there.
    const float **cut = (const float **)(pages + PAGE - offsetof(struct job, to));
    *cut = from;
    kernel((const struct job *)cut, n);

    for (int at = 0; at < N * N; at++)
        from[at] = (float)(at * 37 % 101 - 9);
    struct job *whole = (struct job *)pages;
    *whole = (struct job){from, to, N};
    kernel(whole, n);
    double sum = 0;
    for (int at = 0; at < N * N; at++)
        sum += to[at] * (at % 13);
    printf("%a\n", sum);
}
