// Steps that the nest overwrites, that go back, that are too many, or that the first column skips. expect: same-output
// when forced: gather reordered, gather original, backwards reordered, clamped reordered, checked reordered
#include <stdio.h>

enum { ROWS = 12, COLS = 20, MANY = 140000 };
static int cells[8 * MANY], digest;

__attribute__((noinline)) void gather(long rows, long cols, const int *steps, const int *in, int *out) {
    for (long j = 0; j < cols; j++) {
        const int *from = in + j;
        for (long i = 0; i < rows; from += steps[i++])
            out[i * cols + j] = *from;
    }
}

__attribute__((noinline)) long backwards(long rows, long cols, const int *steps, const int *in, int *out) {
    long at = 0;
    for (long j = 0; j < cols; j++) {
        at = j;
        for (long i = 0; i < rows; at -= steps[i++])
            out[i * cols + j] += in[at];
    }
    return at;
}

// A step of zero writes an element twice, and a step of one reaches into the next column.
__attribute__((noinline)) void in_place(long rows, long cols, const int *steps, int *out) {
    for (long j = 0; j < cols; j++) {
        int *to = out + j;
        for (long i = 0; i < rows; to += steps[i++])
            *to = (*to * 3 + i + j) % 16;
    }
}

__attribute__((noinline)) void clamped(long rows, long cols, const int *steps, const int *in, int *out) {
    for (long j = 0; j < cols; j++) {
        const int *top = in + j, *bottom = top + 4 * cols, *from = top;
        for (long i = 0; i < rows; from += steps[i++])
            out[i * cols + j] = (from > top ? from[-cols] : 1) ^ (bottom >= from ? from[cols] : 2);
    }
}

__attribute__((noinline)) int checked(long rows, long cols, long limit, const int *steps, const int *in, int *out) {
    for (long j = 0; j < cols; j++)
        for (long i = 0, at = j; i < rows; at += steps[i++]) {
            if (at >= limit)
                return j * 100 + i;
            out[i * cols + j] = in[at];
        }
    return -1;
}

__attribute__((noinline)) void late_start(long rows, long cols, long first, const int *steps, const int *in, int *out) {
    for (long j = 0; j < cols; j++) {
        const int *from = in + j;
        for (long i = 0; j >= first && i < rows; from += steps[i++])
            out[i * cols + j] = *from;
    }
}

static void note(long result) {
    for (int n = 0; n < 8 * MANY; n += n < 6000 ? 1 : 97)
        digest = (unsigned)digest * 31 + cells[n];
    printf("%ld %x\n", result, digest);
}

int main(void) {
    static int steps[MANY];
    int *in = cells + 2000, *out = cells + 4000;
    for (int pattern = 0; pattern < 5; pattern++)
        for (volatile long cols = 1; cols <= COLS; cols += cols < 3 ? 1 : COLS - 3) {
            for (int n = 0; n < 6000; n++)
                cells[n] = n * 7 % 16;
            for (int i = 0; i < ROWS; i++)
                steps[i] = (int[]){cols, i % 2 * cols, 1, -cols, i % 3 ? 2 * cols : -3 * cols}[pattern];
            // The table lies apart, or in the output.
            for (int inside = 0; inside < 2; inside++) {
                const int *table = inside ? out + 2 : steps;
                gather(ROWS, cols, table, in, out), note(0);
                gather(ROWS, cols, table, out, out), note(0);
                late_start(ROWS, cols, pattern, table, in, out), note(0);
                in_place(ROWS, cols, table, out), note(0);
                clamped(ROWS, cols, table, in, out), note(0);
                note(backwards(ROWS, cols, table, in, out));
                for (long limit = 5; limit < 1000; limit = limit * 2 + 3)
                    note(checked(ROWS, cols, limit, table, in, out));
            }
        }
    for (int i = 0; i < MANY; i++)
        steps[i] = i % 2 ? -1 : 1;
    for (volatile long rows = 131070; rows < 131074; rows++)
        gather(rows, 4, steps, in, out), note(0);
}
