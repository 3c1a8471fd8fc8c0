// The data that regions are filled with.

#include "driver.h"

#include <math.h>

_Alignas(8) char patterns[FILLS][PERIOD];

void make_patterns(void) {
  uint64_t state = 1;
  for (int at = 0; at < PERIOD; at++) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    int few = (int)(state >> 62);
    double real = few ? (double)(int32_t)(state >> 24) / 1.1e9 : 0;
    double zero = (state >> 50) % 23 ? state >> 49 & 1 ? 0.0 : -0.0 : NAN, tied = few < 2 ? zero : few - 2.5;
    patterns[NOISE][at] = (char)(state >> 40);
    patterns[HIGH_BYTES][at] = 0x7f;
    for (int width = 0; width < 4; width++)
      patterns[FEW_8 + width][at] = (char)(at % (1 << width) ? 0 : few);
    for (int runs = SHORT_RUNS; runs <= LONG_RUNS; runs++) {
      bool flips = at % 8 == 0 && (state >> 33) % (int[]){2, 12, 70}[runs - SHORT_RUNS] == 0;
      patterns[runs][at] = (char)((at ? patterns[runs][at - 1] : 0) ^ (flips ? 0x3f : 0));
    }
    if (at % 4 == 0) {
      memcpy(patterns[FLOATS] + at, &(float){(float)real}, 4);
      memcpy(patterns[SMALL_FLOATS] + at, &(float){(float)real / 16}, 4);
      memcpy(patterns[TIED_FLOATS] + at, &(float){(float)tied}, 4);
      memcpy(patterns[ZERO_FLOATS] + at, &(float){(float)zero}, 4);
      memcpy(patterns[FEW_FLOATS] + at, &(float){(float)few / 4}, 4);
      memcpy(patterns[SUBNORMAL_FLOATS] + at, &(float){(float)(real * 1e-39)}, 4);
    }
    if (at % 8 == 0) {
      memcpy(patterns[DOUBLES] + at, &real, 8);
      memcpy(patterns[SMALL_DOUBLES] + at, &(double){real / 16}, 8);
      memcpy(patterns[TIED_DOUBLES] + at, &tied, 8);
      memcpy(patterns[ZERO_DOUBLES] + at, &zero, 8);
      memcpy(patterns[FEW_DOUBLES] + at, &(double){(double)few / 4}, 8);
      memcpy(patterns[SUBNORMAL_DOUBLES] + at, &(double){real * 1e-309}, 8);
      memcpy(patterns[NEARLY_ZEROS] + at, (float[]){at % 8000 ? 0 : 1, at % 8000 ? 0 : 1}, 8);
    }
  }
}
