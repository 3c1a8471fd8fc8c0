// A later run of a filter clears none of its sums, and reads one; expect: same-output
#include <stdio.h>
#include <string.h>

/* Run 0 takes the joined copy, which never writes t. Run 1 has ch == 0: it clears nothing, and the do-while loops read
 * t[0]. */
__attribute__((noinline)) void f(float *d, const float *s, const float *k, const int *ns, const int *cs, int runs,
                                 int len) {
  float t[16] = {0};
  if (len < 1)
    return;
  for (int r = 0; r < runs; r++, d += 2000) {
    int n = ns[r], ch = cs[r];
    for (int x = 0; x < n; x++) {
      memset(t, 0, ch * sizeof *t);
      for (int i = 0; i < len; i++) {
        int c = 0;
        do
          t[c] += s[(x + i) * ch + c] * k[i];
        while (++c < ch);
      }
      int c = 0;
      do
        d[x * ch + c] = t[c] * .5f;
      while (++c < ch);
    }
  }
}

int main(void) {
  static float s[3000], k[9], d[4000];
  for (int i = 0; i < 3000; i++)
    s[i] = i % 7 + 1;
  for (int i = 0; i < 9; i++)
    k[i] = i + 1;
  int ns[] = {500, 1}, cs[] = {3, 0};
  volatile int runs = 2, len = 9;
  f(d, s, k, ns, cs, runs, len);
  printf("out %g\n", d[2000]);
}
