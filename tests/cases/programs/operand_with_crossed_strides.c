// Run-time strides say that one operand is transposed, or both, or that rows overlap; expect: interchanged
#include <stdio.h>

enum { N = 1024 };

struct view {
    float *data;
    long down, along;
};

__attribute__((noinline)) void kernel(struct view a, struct view b, struct view out, long rows, long cols) {
    for (long i = 0; i < rows; i++)
        for (long j = 0; j < cols; j++)
            out.data[i * out.down + j * out.along] = a.data[i * a.down + j * a.along] - b.data[i * b.down + j * b.along];
}

static float cells[N * N], results[N * N];

int main(void) {
    struct view plain = {cells, N, 1}, transposed = {cells, 1, N};
    struct view outputs[] = {{results, N, 1}, {results, N / 2, 1}, {cells, N, 1}};
    for (volatile int at = 0; at < 6; at++) {
        unsigned sum = 0;
        for (int n = 0; n < N * N; n++)
            cells[n] = n % 101;
        kernel(at % 2 ? transposed : plain, transposed, outputs[at / 2], N - at, N - 2 * at);
        for (int n = 0; n < N * N; n++)
            sum = sum * 31 + (int)(cells[n] + results[n]);
        printf("%x\n", sum);
    }
}
