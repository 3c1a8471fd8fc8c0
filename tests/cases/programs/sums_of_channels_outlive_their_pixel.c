// One array of sums serves all pixels, and most filters read what an earlier one has left; expect: interchanged
// by default: kernel joined
#include <stdio.h>

enum { WIDE = 150, HIGH = 12, SAMPLES = WIDE * HIGH * 6 };
static int in[SAMPLES + 99], out[SAMPLES];

#define EACH_CHANNEL for (long c = 0; c < channels; c++)
#define FILTER(name, is_new, column, channel, result)                                                                  \
  __attribute__((noinline)) int name(long wide, long high, long channels, long taps) {                                 \
    int sums[16] = {0};                                                                                                \
    if (channels < 1 || taps < 1)                                                                                      \
      return 0;                                                                                                        \
    for (long y = 0; y < high; y++)                                                                                    \
      for (long x = 0; x < wide; x++) {                                                                                \
        if (is_new) {                                                                                                  \
          EACH_CHANNEL sums[c] = 0;                                                                                    \
          for (long tap = 0; tap < taps; tap++)                                                                        \
            EACH_CHANNEL sums[c] += in[(y * wide + (column)) * channels + c];                                          \
        }                                                                                                              \
        EACH_CHANNEL out[(y * wide + x) * channels + c] = sums[channel] >> 1;                                          \
      }                                                                                                                \
    return result;                                                                                                     \
  }

FILTER(kernel, 1, x + tap, c, 0)
FILTER(clamps, 1, x + tap < wide ? x + tap : wide - 1, c, 0)
FILTER(repeats_at_the_border, x + taps <= wide, x + tap, c, 0)
FILTER(repeats_a_row, y % 2 == 0, x + tap, c, 0)
FILTER(reverses, 1, x + tap, channels - 1 - c, 0)
FILTER(returns_a_sum, 1, x + tap, c, sums[0])

int main(void) {
  int (*volatile filters[])(long, long, long, long) = {kernel,        clamps,   repeats_at_the_border,
                                                       repeats_a_row, reverses, returns_a_sum};
  for (int i = 0; i < SAMPLES + 99; i++)
    in[i] = i * 7919 % 251;
  for (int run = 0; run < 6 * 6; run++) {
    unsigned digest = filters[run % 6](WIDE, HIGH, run / 6 + 1, 5);
    for (int i = 0; i < SAMPLES; i++)
      digest = digest * 31 + out[i];
    printf("%x\n", digest);
  }
}
