// Helpers, small arrays and reloaded elements through which one column reaches the next. expect: same-output
// flags: -mllvm -inline-threshold=-1000
// when forced: shifted reordered, shifted original, scaled reordered, scaled original, stopping reordered
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { ROWS = 19, COLS = 23 };
static float cells[4 * ROWS * COLS];

static void note(void) {
    unsigned digest = 0, word;
    for (int n = 0; n < 4 * ROWS * COLS; n++)
        memcpy(&word, cells + n, 4), digest = digest * 31 + word, cells[n] = n % 13 * 0.25f;
    printf("%x\n", digest);
}

void delay(float *to, const float *from, int count, int step) {
    float past[4] = {1, 2, 3, 4};
    for (int i = 0; i < count; i++) {
        to[i * step] = past[0] - past[2];
        memmove(past, past + 1, 3 * sizeof *past);
        past[3] = from[i * step];
    }
}

__attribute__((noinline)) void shifted(int rows, int cols, int step, float *to, const float *from) {
    for (int j = 0; j < cols; j++)
        delay(to + j, from + j, rows, step);
}

// The array outlives a column.
__attribute__((noinline)) void kept(int rows, int cols, float *out) {
    float past[4] = {0};
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++) {
            memmove(past + 1, past, 3 * sizeof *past);
            past[0] = out[i * cols + j];
            out[i * cols + j] = past[3];
        }
}

// The shift moves halves of elements.
__attribute__((noinline)) void halves(int rows, int cols, unsigned *out) {
    for (int j = 0; j < cols; j++) {
        unsigned past[4] = {0};
        for (int i = 0; i < rows; i++) {
            memmove((char *)past + 2, past, 14);
            past[0] = out[i * cols + j];
            out[i * cols + j] = past[3] >> 2;
        }
    }
}

__attribute__((noinline)) void scaled(int rows, int cols, const float *scale, float *out) {
    for (int j = 0; j < cols; j++) {
        if (*scale == 0)
            continue;
        float factor = *scale;
        for (int i = 0; i < rows; i++)
            out[i * cols + j] = out[i * cols + j] * 0.5f - factor;
    }
}

// The element is loaded before the stores, and used after them.
__attribute__((noinline)) void stale(int rows, int cols, const float *scale, float *out) {
    float factor = *scale;
    for (int j = 0; j < cols; j++) {
        float next = *scale;
        for (int i = 0; i < rows; i++)
            out[i * cols + j] += factor;
        factor = next;
    }
}

void bump(float *line, int count, int step, long room) {
    for (long i = 0; i < count; i++) {
        if (i * step >= room)
            note(), exit(0);
        line[i * step] += i;
    }
}

__attribute__((noinline)) void stopping(int rows, int cols, long room, float *out) {
    for (int j = 0; j < cols; j++)
        bump(out + j, rows, cols, room - j);
}

int main(void) {
    volatile int rows = ROWS, cols = COLS;
    float *other = cells + 2 * ROWS * COLS;
    note();
    for (int gap = 0; gap < 3; gap++) {
        shifted(rows, cols, cols - gap, other, cells), note();
        shifted(rows, cols, cols, cells + gap, cells + 1), note();
    }
    kept(rows, cols, cells), note();
    unsigned words[ROWS * COLS];
    for (int n = 0; n < ROWS * COLS; n++)
        words[n] = n * 0x9e3779b9u;
    halves(rows, cols, words);
    memcpy(cells, words, sizeof words), note();
    for (int at = 0; at < 4; at++) {
        scaled(rows, cols, other + at, cells), note();
        scaled(rows, cols, cells + at * 9, cells), note();
        stale(rows, cols, cells + at * 9, cells), note();
    }
    stopping(rows, cols, ROWS * COLS, cells), note();
    stopping(rows, cols, ROWS * COLS - 5, cells);
}
