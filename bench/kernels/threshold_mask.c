// Mark and count the pixels above a threshold, looping x then y.
#include "harness/harness.h"

__attribute__((noinline)) int kernel(int width, int height, const float *image, float threshold, unsigned char *mask) {
    int hits = 0;
#ifndef BY_HAND
    for (int x = 0; x < width; x++)
        for (int y = 0; y < height; y++)
            if (image[y * width + x] > threshold) {
                mask[y * width + x] = 255;
                hits++;
            }
#else
    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++)
            if (image[y * width + x] > threshold) {
                mask[y * width + x] = 255;
                hits++;
            }
#endif
    return hits;
}

int main(int argc, char **argv) {
    int size = read_size(argc, argv, 2160);
    int height = rows_or(size), width = cols_or(size * 16 / 9);
    size_t count = (size_t)width * height;
    float *image = floats(count);
    unsigned char *mask = allocate(count, sizeof *mask);
    // A bright band across the middle of a noisy background.
    for (size_t i = count * 2 / 5; i < count * 3 / 5; i++)
        image[i] += 1.0f;

    int hits = kernel(width, height, image, 0.495f, mask);
    hash(mask, count, sizeof *mask);
    hash(&hits, 1, sizeof hits);
    REPORT(kernel(width, height, image, 0.495f, mask));
}
