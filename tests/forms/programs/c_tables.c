// Bounds and conditions that come from tables, in C.
#include "harness/harness.h"

enum { TAPS = 13 };

struct window {
    int start, length;
    float weights[6];
};

// form: Each column has a depth of its own
void depths(int cols, const int *depth, const int *a, int *out) {
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < depth[j]; i++)
            out[i * cols + j] += a[i * cols + j] >> 3;
}

void depths_sum(int cols, const int *depth, const double *a, double *out) { // gains beyond the cache
    for (int j = 0; j < cols; j++) {
        double sum = 0;
        for (int i = 0; i < depth[j]; i++)
            sum += a[i * cols + j];
        out[j] = sum;
    }
}

// form: A knapsack with the money outermost
void knapsack(int items, int purse, const int *cost, const int *gain, int *best) {
    for (int money = 0; money < purse; money++)
        for (int item = 0; item < items; item++) {
            int value = best[item * purse + money];
            if (money >= cost[item]) {
                int taken = best[item * purse + money - cost[item]] ^ gain[item];
                value = taken > value ? taken : value;
            }
            best[(item + 1) * purse + money] = value;
        }
}

// form: Taps at offsets from a table, which count only inside the row
void taps_sum(int rows, int cols, int taps, const int *offset, const float *weight, const float *a, float *out) {
    for (int y = 0; y < rows; y++)
        for (int x = 0; x < cols; x++) {
            float sum = 0;
            for (int t = 0; t < taps; t++)
                if (x + offset[t] >= 0 && x + offset[t] < cols)
                    sum += weight[t] * a[y * cols + x + offset[t]];
            out[y * cols + x] = sum;
        }
}

// form: Each row of the result has a window with a start and a length
void windows_sum(int rows, int cols, struct window *window, float *a, float *out) { // gains beyond the cache
    for (int x = 0; x < cols; x++)
        for (int y = 0; y < rows; y++) {
            float sum = 0;
            for (int k = 0; k < window[y].length; k++)
                sum += window[y].weights[k] * a[(window[y].start + k) * cols + x];
            out[y * cols + x] = sum;
        }
}

int main(int argc, char **argv) {
    struct input in = read_input(argc, argv);
    static int own_depth[97], cost[131], offset[TAPS] = {-3, 0, 1, -1, 4, 9, -8, 2, -2, 6, -5, 3, 20};
    static struct window window[131];
    // The nest overwrites this table only when it is done with the entry.
    int *depth = is("table-in-output") ? in.out : own_depth;
    for (int j = 0; j < in.cols; j++) {
        depth[j] = in.rows - j % 4 * (in.rows / 8);
        if (is("empty-rows") && j % 9 < 2)
            depth[j] = -(j % 9);
        if (is("one-long-row") && j != 40)
            depth[j] = j % 2;
    }
    for (int i = 0; i < in.rows; i++) {
        cost[i] = 1 + i % 7;
        window[i] = (struct window){i - i % 3, is("empty-window") && i % 9 == 0 ? 0 : 3 + i % 4, {1, -2, 3, 5, 0.5, 7}};
    }
    if (is("negative-entry"))
        cost[70] = -3;
    if (is("huge-entry"))
        cost[70] = INT32_MAX;
    if (is("table-in-output"))
        memset(in.a, 0, sizeof own_depth);

    RUN(FLAT "empty-rows one-long-row table-in-output", depths, in.cols, depth, in.a, in.out);
    RUN(SIZES "empty-rows one-long-row", depths_sum, in.cols, depth, in.a, in.out);
    RUN(SIZES "negative-entry huge-entry", knapsack, in.rows, in.cols, cost, in.a, in.out);
    RUN(FLAT, taps_sum, in.rows, in.cols, TAPS, offset, in.b, in.a, in.out);
    RUN(FLAT "empty-window", windows_sum, in.rows, in.cols, window, in.a, in.out);
    return print_memory();
}
