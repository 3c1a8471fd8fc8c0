// Two levels of a tiled filter could each take a buffer on the stack, and together over 8 KiB.
// options: seed=398029;strip=17;no-jam;no-hoist
// flags: -O3 -march=x86-64

void kernel(unsigned rows, unsigned cols, unsigned taps, unsigned pitch, unsigned offset, double *out, double *weights,
            double (*image)[128]) {
  for (unsigned x = 0; x < cols + 1 - taps; x++)
    for (unsigned y = 0; y < rows; y++)
      for (unsigned tap = 0; tap < taps; tap++)
        out[offset + y * pitch + x] += weights[tap] * image[y][x + tap];
  for (unsigned x = 0; x < cols + 1 - taps; x++)
    for (unsigned y = 0; y < rows; y++)
      out[offset + y * pitch + x] *= 0.5;
}
