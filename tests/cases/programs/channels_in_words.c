// Channels move as one word only if all are touched, and nothing between them sees the difference; expect: same-output
// flags: -ffp-contract=off
// by default: single_ widened
#include "support.h"

KERNEL void single_mix(int n, const uint8_t *in, uint8_t *out, float share) {
  for (long i = 0; i < n; i++) {
    float r = in[4 * i], g = in[4 * i + 1], b = in[4 * i + 2], a = in[4 * i + 3];
    out[4 * i + 2] = (r + g) * share / 3;
    out[4 * i] = (g + b) * share / 3;
    out[4 * i + 3] = (b + a) * share / 3;
    out[4 * i + 1] = (a + r) * share / 3;
  }
}

// Each channel takes the new value of the one before, or the old one of the next pixel.
KERNEL void chained(int n, uint8_t *p, const uint8_t *same, float share) {
  for (long i = 0; i < n; i++) {
    p[4 * i] = (p[4 * i] + same[4 * i + 4]) * share / 3;
    p[4 * i + 1] = (p[4 * i + 1] + same[4 * i]) * share / 3;
    p[4 * i + 2] = (p[4 * i + 2] + same[4 * i + 1]) * share / 3;
    p[4 * i + 3] = (p[4 * i + 3] + same[4 * i + 2]) * share / 3;
  }
}

// The last pixel has no fourth channel.
KERNEL void colours(int n, uint8_t *p, float share) {
  for (long i = 0; i < n; i++)
    for (int c = 0; c < 3; c++)
      p[4 * i + c] = p[4 * i + c] * share / 3 + 0.5f;
}

KERNEL void single_pan(int n, int16_t *x, float share) {
  for (long i = n - 1; i >= 0; i--) {
    float left = x[2 * i], right = x[2 * i + 1];
    x[2 * i] = (left * share + right) / 3;
    x[2 * i + 1] = (right * share - left) / 3;
  }
}

int main(void) {
  static volatile int counts[] = {1000, 1001, 31, 1};
  fill();
  for (int at = 0; at < 4; at++) {
    int n = counts[at];
    uint8_t *p = (uint8_t *)a + at, *last = memcpy(at_page_end(4 * n - 1), b, 4 * n - 1);
    single_mix(n, (uint8_t *)b + 1, p, 1.25f);
    single_mix(n, p, p, 1.25f);
    single_mix(n, p, p + 1, 1.25f);
    chained(n, p, p, 1.25f);
    chained(n, p, (uint8_t *)b, 1.25f);
    colours(n, last, 2.5f);
    memcpy(b[100], last, 4 * n - 1);
    single_pan(n, (int16_t *)a + at, 0.75f);
    report(at);
  }
}
