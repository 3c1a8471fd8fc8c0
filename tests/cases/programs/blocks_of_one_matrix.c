// Two blocks at every distance and with every pitch, so that their columns just meet or just miss; expect: same-output
// when forced: kernel reordered, kernel original
#include <stdio.h>

__attribute__((noinline)) void kernel(long rows, long cols, unsigned *to, long pitch, const unsigned *from, long step) {
  for (long j = 0; j < cols; j++)
    for (long i = 0; i < rows; i++)
      to[i * pitch + j] = 3 * to[i * pitch + j] + from[i * step + j + 1] + from[(i + 1) * step + j];
}

int main(void) {
  static unsigned memory[600];
  unsigned long digest = 0;
  for (long pitch = 1; pitch < 14; pitch++)
    for (long step = pitch - 1; step <= pitch + 1; step++)
      for (long cols = 2; cols < 6; cols++)
        for (long distance = -90; distance <= 90; distance++) {
          for (int n = 0; n < 600; n++)
            memory[n] = n * n;
          kernel(5, cols, memory + 200, pitch, memory + 200 + distance, step);
          for (int n = 200; n < 300; n++)
            digest = digest * 31 + memory[n];
        }
  printf("%lx\n", digest);
}
