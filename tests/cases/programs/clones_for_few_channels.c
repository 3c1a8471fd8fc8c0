// Nests over pictures with up to five channels, whose stores may reach their own sizes; expect: same-output
// flags: -ffp-contract=off
// by default: small_array widened, halve widened, planes widened
#include <fenv.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum { COLS = 70, ROWS = 12, ALL = 6 * ROWS * COLS };
#define KERNEL __attribute__((noinline))
#define EACH_PIXEL(rows, cols)                                                                                         \
    for (int y = 0; y < (rows); y++)                                                                                   \
        for (int x = 0; x < (cols); x++)

struct picture {
    int width, height, channels;
    unsigned char *bytes;
};
#define AT(it, x, y) it->bytes[((y) * it->width + (x)) * it->channels + c]

unsigned char source[ALL];
float samples[ALL];
struct {
    unsigned char bytes[ALL];
    struct picture picture;
} target;

KERNEL void small_array(int rows, int cols, int channels, int taps) {
    EACH_PIXEL(rows, cols - taps) {
        float sums[5] = {0};
        for (int t = 0; t < taps; t++)
            for (int c = 0; c < channels; c++)
                sums[c] += source[(y * cols + x + t) * channels + c] * 0.3f;
        for (int c = 0; c < channels; c++)
            samples[(y * cols + x) * channels + c] = sums[c];
    }
}

KERNEL void halve(const struct picture *from, struct picture *to) {
    EACH_PIXEL(to->height, to->width)
    for (int c = 0; c < from->channels; c++)
        AT(to, x, y) = (AT(from, 2 * x, 2 * y) + AT(from, 2 * x + 1, 2 * y + 1)) / 2;
}

// No division by zero takes place.
KERNEL void planes(int rows, int cols, int channels) {
    for (int c = 0; c < channels; c++)
        EACH_PIXEL(rows, cols) {
            int byte = source[(y * cols + x) * channels + c];
            if (x * x != y)
                samples[(c * rows + y) * cols + x] = (float)byte / (float)(x * x - y);
        }
}

// With a constant count, LLVM would work these calls out itself.
KERNEL void curves(int rows, int cols, int channels) {
    EACH_PIXEL(rows, cols)
    for (int c = 0; c < channels; c++)
        samples[(y * cols + x) * channels + c] =
            source[(y * cols + x) * channels + c] * tanhf(0.37f * (float)(c + channels));
}

static void show(void) {
    double digest = 0;
    for (int i = 0; i < ALL; i++)
        digest = digest * 0.9999 + samples[i] + target.bytes[i];
    printf("%a %d\n", digest, fetestexcept(FE_DIVBYZERO));
}

int main(void) {
    for (int i = 0; i < ALL; i++)
        source[i] = (unsigned char)(i * 37);
    for (volatile int channels = 0; channels <= 5; channels++) {
        small_array(ROWS, COLS, channels, channels + 2);
        show();
        planes(ROWS, COLS, channels);
        show();
        curves(ROWS, COLS, channels);
        show();
        for (int more = 0; more < 2; more++) {
            target.picture = (struct picture){COLS / 2, ROWS / 2, channels + more, target.bytes};
            halve(&(struct picture){COLS, ROWS, channels, source}, &target.picture);
            show();
        }
    }
    // The second row starts at the sizes, and zeros them.
    memset(source, 0, sizeof source);
    target.picture = (struct picture){COLS / 2, ROWS / 2, 3, (unsigned char *)&target.picture - 3 * (COLS / 2)};
    halve(&(struct picture){COLS, ROWS, 3, source}, &target.picture);
    printf("%d %d\n", target.picture.width, target.picture.height);
    show();
}
