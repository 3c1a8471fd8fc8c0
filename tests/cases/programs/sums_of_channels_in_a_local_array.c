// Filters with the taps outside the channels, and a small array of sums; expect: interchanged
// by default: kernel joined, copied_out joined, in_the_result joined, by_fields joined, skipping joined, clamping joined
#include <stdio.h>
#include <string.h>

enum { WIDE = 150, HIGH = 12, MOST = 7, SAMPLES = WIDE * HIGH * MOST };
static float signal[SAMPLES], filtered[SAMPLES], weights[25];
static unsigned char bytes[SAMPLES], smooth[SAMPLES];

struct picture {
  int wide, high, channels;
  unsigned char *samples;
};

__attribute__((noinline)) void kernel(float *out, const float *in, int frames, int channels, int taps) {
  for (int at = 0; at < (frames - taps) * channels; at += channels) {
    float sums[16];
    for (int c = 0; c < channels; c++)
      sums[c] = 0;
    for (int tap = 0; tap < taps; tap++)
      for (int c = 0; c < channels; c++)
        sums[c] += in[at + tap * channels + c] * weights[tap];
    for (int c = 0; c < channels; c++)
      out[at + c] = sums[c] * 0.5f;
  }
}

__attribute__((noinline)) void copied_out(float *out, const float *in, int frames, int channels, int taps) {
  for (int frame = 0; frame < frames - taps; frame++) {
    float sums[16] = {0};
    for (int tap = 0; tap < taps; tap++)
      for (int c = 0; c < channels; c++)
        sums[c] += in[(frame + tap) * channels + c] * weights[tap];
    memcpy(out + frame * channels, sums, channels * sizeof *sums);
  }
}

__attribute__((noinline)) void in_the_result(float *out, const float *in, int frames, int channels, int taps) {
  for (int frame = 0; frame < frames - taps; frame++) {
    for (int c = 0; c < channels; c++)
      out[frame * channels + c] = 0;
    for (int tap = 0; tap < taps; tap++)
      for (int c = 0; c < channels; c++)
        out[frame * channels + c] += in[(frame + tap) * channels + c] * weights[tap];
  }
}

// Each store of a byte may change the fields.
__attribute__((noinline)) void by_fields(struct picture *to, const struct picture *from, int radius) {
  for (int y = radius; y < from->high - radius; y++)
    for (int x = 0; x < from->wide; x++) {
      float sums[16] = {0};
      for (int tap = -radius; tap <= radius; tap++)
        for (int c = 0; c < from->channels; c++)
          sums[c] += from->samples[((y + tap) * from->wide + x) * from->channels + c] * weights[tap + radius];
      for (int c = 0; c < from->channels; c++)
        to->samples[(y * from->wide + x) * from->channels + c] = sums[c];
    }
}

__attribute__((noinline)) void skipping(struct picture *to, const struct picture *from, int radius) {
  int wide = from->wide, high = from->high, channels = from->channels;
  unsigned char *out = to->samples, *in = from->samples;
  for (int y = 0; y < high; y++)
    for (int x = 0; x < wide; x++) {
      float sums[16] = {0}, total = 0;
      for (int tap = -radius; tap <= radius; tap++) {
        if (x + tap < 0 || x + tap >= wide)
          continue;
        total += weights[tap + radius];
        for (int c = 0; c < channels; c++)
          sums[c] += in[(y * wide + x + tap) * channels + c] * weights[tap + radius];
      }
      for (int c = 0; c < channels; c++)
        out[(y * wide + x) * channels + c] = sums[c] / total;
    }
}

__attribute__((noinline)) void clamping(struct picture *to, const struct picture *from, int radius) {
  int wide = from->wide, high = from->high, channels = from->channels;
  unsigned char *out = to->samples, *in = from->samples;
  for (int y = 0; y < high; y++)
    for (int x = 0; x < wide; x++) {
      int sums[16] = {0};
      for (int tap = -radius; tap <= radius; tap++) {
        int column = x + tap < 0 ? 0 : x + tap;
        for (int c = 0; c < channels; c++)
          sums[c] += in[(y * wide + (column < wide - 1 ? column : wide - 1)) * channels + c];
      }
      for (int c = 0; c < channels; c++)
        out[(y * wide + x) * channels + c] = sums[c] >> 3;
    }
}

static void show(void) {
  double digest = 0;
  for (int i = 0; i < SAMPLES; i++)
    digest = digest * 0.9999 + filtered[i] + smooth[i];
  printf("%a\n", digest);
}

int main(void) {
  void (*volatile sounds[])(float *, const float *, int, int, int) = {kernel, copied_out, in_the_result};
  void (*volatile pictures[])(struct picture *, const struct picture *, int) = {by_fields, skipping, clamping};
  for (int i = 0; i < SAMPLES; i++)
    signal[i] = (bytes[i] = i * 7919 % 251) / 7.0f, weights[i % 25] = (i % 25 + 1) / 99.0f;
  for (int channels = 1; channels <= MOST; channels++) {
    // Every other run is in place.
    for (int run = 0; run < 6; run++, show())
      sounds[run / 2](filtered, run % 2 ? filtered : signal, WIDE * HIGH, channels, 9);
    for (int run = 0; run < 6; run++, show()) {
      struct picture to = {WIDE, HIGH, channels, smooth}, from = {WIDE, HIGH, channels, run % 2 ? smooth : bytes};
      pictures[run / 2](&to, &from, 2);
    }
  }
}
