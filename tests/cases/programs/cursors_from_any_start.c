// Cursors that start in the middle of a row, past its end or out of step with each other. expect: same-output
// when forced: late reordered, early reordered, strided reordered, lagging reordered, by_rows reordered
// when forced: modulo reordered, following reordered, narrow reordered, both_ends reordered, both_ends original
#include <stdio.h>

enum { PITCH = 160, CELLS = 400 * PITCH };
static unsigned cells[CELLS], *const grid = cells + CELLS / 2, digest;

#define KERNEL(name) __attribute__((noinline)) long name(long count, long x, long y, long reset, long bound)
#define VISIT(x, y) (grid[(x) * PITCH + (y)] = grid[(x) * PITCH + (y)] * 3 + (x) + 7 * (y))

KERNEL(late) {
    for (long n = 0; n < count; n++) {
        VISIT(x, y);
        if (++x == bound)
            x = reset, y++;
    }
    return x * 1000 + y;
}

KERNEL(early) {
    for (long n = 0; n < count; n++, x--) {
        if (x < bound)
            x = reset, y--;
        VISIT(x, y);
    }
    return x * 1000 + y;
}

// The column may jump over its bound.
KERNEL(strided) {
    for (long n = 0; n < count; n++) {
        VISIT(x, y);
        if ((x += 2) == bound)
            x = reset, y += 2;
    }
    return x * 1000 + y;
}

KERNEL(lagging) {
    long before = y;
    for (long n = 0; n < count; n++) {
        VISIT(before, y);
        before = x++;
        if (x > bound)
            before = reset - 1, x = reset, y++;
    }
    return before * 1000 + y;
}

KERNEL(by_rows) {
    while (y <= count / 8) {
        VISIT(x, y);
        if (++x >= bound)
            x = reset, y += 2;
    }
    return x * 1000 + y;
}

KERNEL(modulo) {
    for (long n = 0; n < count && bound != 0; n++) {
        VISIT(x, y);
        x = (x + 1) % bound;
        if (x == 0)
            y++;
    }
    return x * 1000 + y;
}

KERNEL(following) {
    unsigned *top = grid + y, *at = grid + reset;
    for (long n = 0; n < count; n++) {
        *at = *at * 3 + x;
        at += PITCH;
        if (++x >= bound)
            x = 0, at = ++top;
    }
    return (at - top) * 1000 + x;
}

// The column may go round the end of its type.
KERNEL(narrow) {
    unsigned column = x, last = bound;
    for (long n = 0; n < count; n++) {
        VISIT((long)(int)column, y);
        if (column++ == last)
            column = reset, y++;
    }
    return (int)column * 1000 + y;
}

// The length need not be a multiple of the step.
KERNEL(both_ends) {
    for (long j = 0; j < bound; j++) {
        for (long at = bound; at < count; at += bound)
            grid[at + j] += 3 * grid[at - bound + j] + 1;
        for (long at = count - bound; at > 0; at -= bound)
            grid[at - bound + j] ^= 5 * grid[at + j];
    }
    return 0;
}

int main(void) {
    long (*volatile kernels[])(long, long, long, long, long) = {late,   early,     strided, lagging,  by_rows,
                                                                modulo, following, narrow,  both_ends};
    const long counts[] = {0, 1, 7, 24, 25, 60};
    for (int k = 0; k < 9; k++) {
        for (int c = 0; c < 6; c++)
            for (long x = -3; x < 8; x++)
                for (long y = -1; y < 2; y++)
                    for (long reset = -2; reset < 5; reset++)
                        for (long bound = -2; bound < 7; bound++)
                            digest = digest * 31 + kernels[k](counts[c], x, y, reset, bound);
        for (int n = 0; n < CELLS; n++)
            digest = digest * 31 + cells[n];
        printf("%08x\n", digest);
    }
}
