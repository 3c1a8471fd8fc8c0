// Filters over any number of channels, also in place and between pictures that differ in it; expect: interchanged
// flags: -ffp-contract=off
// by default: kernel_taps_between joined, kernel_three_loops joined, kernel_clamped reordered, kernel_fields widened
#include <stdio.h>

enum { COLS = 90, ROWS = 6, MARGIN = 200, ALL = 2 * MARGIN + 5 * ROWS * COLS };
float in[ALL], out[ALL], weights[64];

#define FILTER(name) __attribute__((noinline)) void name(int rows, int n, int channels, int r, float *from, float *to)
#define EACH_PIXEL                                                                                                     \
    for (int y = 0; y < rows; y++)                                                                                     \
        for (int x = 0; x < n; x++)
#define AT(picture, x) picture[(y * n + (x)) * channels + c]

FILTER(kernel_taps_between) {
    EACH_PIXEL
    for (int t = -r; t <= r; t++) {
        float weight = weights[t + r];
        for (int c = 0; c < channels; c++)
            AT(to, x) += weight * AT(from, x + t);
    }
}

FILTER(kernel_three_loops) {
    EACH_PIXEL {
        float total = 1;
        for (int c = 0; c < channels; c++)
            AT(to, x) *= 0.5f;
        for (int t = -r; t <= r; t++) {
            total += weights[t + r];
            for (int c = 0; c < channels; c++)
                AT(to, x) += AT(from, x + t);
        }
        for (int c = 0; c < channels; c++)
            AT(to, x) /= total;
    }
}

FILTER(kernel_clamped) {
    EACH_PIXEL
    for (int t = -r; t <= r; t++) {
        int at = x + t < 0 ? 0 : x + t > n - 1 ? n - 1 : x + t;
        for (int c = 0; c < channels; c++)
            AT(to, x) += weights[t + r] * AT(from, at);
    }
}

// A channel reads what the next one has got from the tap before.
FILTER(channels_meet) {
    EACH_PIXEL
    for (int t = -r; t <= r; t++)
        for (int c = 0; c < channels; c++)
            AT(to, x) += weights[t + r] * (&AT(to, x))[1] + AT(from, x + t);
}

// All channels of a pixel add to one sum.
FILTER(channels_share) {
    EACH_PIXEL {
        float sum = 0;
        for (int t = -r; t <= r; t++)
            for (int c = 0; c < channels; c++)
                AT(to, x) = sum += weights[t + r] * AT(from, x + t);
    }
}

struct picture {
    int width, height, channels;
    unsigned char *bytes;
};

__attribute__((noinline)) void kernel_fields(const struct picture *from, struct picture *to) {
    for (int y = 0; y < from->height; y++)
        for (int x = 0; x < from->width; x++)
            for (int c = 0; c < from->channels; c++)
                to->bytes[(y * to->width + x) * to->channels + c] =
                    from->bytes[(y * from->width + x) * from->channels + c] / 2;
}

static void show(void) {
    double digest = 0;
    for (int i = 0; i < ALL; i++)
        digest = digest * 0.9999 + out[i];
    printf("%a\n", digest);
}

int main(void) {
    void (*const kernels[])(int, int, int, int, float *, float *) = {kernel_taps_between, kernel_three_loops,
                                                                     kernel_clamped, channels_meet, channels_share};
    static volatile int shapes[][3] = {{COLS, 3, 4}, {COLS, 1, 3}, {COLS, 5, 2},
                                       {COLS, 0, 2}, {20, 4, 9},   {COLS, 2, -1}};
    for (int i = 0; i < 64; i++)
        weights[i] = (float)(i % 5 - 2) / 64;
    for (unsigned k = 0; k < sizeof kernels / sizeof *kernels; k++)
        for (unsigned s = 0; s < sizeof shapes / sizeof *shapes; s++)
            for (int in_place = 0; in_place < 2; in_place++) {
                for (int i = 0; i < ALL; i++)
                    in[i] = (float)(i * 37 % 101), out[i] = (float)(i % 7);
                kernels[k](ROWS, shapes[s][0], shapes[s][1], shapes[s][2], (in_place ? out + 1 : in) + MARGIN,
                           out + MARGIN);
                show();
            }
    static unsigned char source[ALL], target[ALL];
    for (volatile int channels = 2; channels < 6; channels++) {
        for (int i = 0; i < ALL; i++)
            source[i] = (unsigned char)(i * 37), target[i] = 1;
        kernel_fields(&(struct picture){COLS, ROWS, 3, source}, &(struct picture){COLS, ROWS, channels, target});
        for (int i = 0; i < ALL; i++)
            out[i] = target[i];
        show();
    }
}
