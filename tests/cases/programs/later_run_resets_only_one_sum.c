// A later run of a filter resets only the first of its sums, and reads the others; expect: same-output
#include <stdio.h>
#include <string.h>

/* Run 0 takes the joined copy, which never writes t. Run 1 resets only t[0] and goes on from t[1..]. */
__attribute__((noinline)) void f(float *d, const float *s, const float *k, const int *ns, const int *cs,
                                 const int *reset_all, int runs, int len) {
  float t[16] = {0};
  if (len < 1)
    return;
  for (int r = 0; r < runs; r++, d += 2000) {
    int n = ns[r], ch = cs[r];
    if (ch < 1)
      continue;
    int e = reset_all[r] ? ch : 1;
    for (int x = 0; x < n; x++) {
      for (int c = 0; c < e; c++)
        t[c] = s[x * ch + c] * 2;
      for (int i = 0; i < len; i++)
        for (int c = 0; c < ch; c++)
          t[c] += s[(x + i) * ch + c] * k[i];
      for (int c = 0; c < ch; c++)
        d[x * ch + c] = t[c] * .5f;
    }
  }
}

int main(void) {
  static float s[3000], k[9], d[4000];
  for (int i = 0; i < 3000; i++)
    s[i] = i % 7 + 1;
  for (int i = 0; i < 9; i++)
    k[i] = i + 1;
  int ns[] = {500, 1}, cs[] = {3, 3}, all[] = {1, 0};
  volatile int runs = 2, len = 9;
  f(d, s, k, ns, cs, all, runs, len);
  printf("out %g %g %g\n", d[2000], d[2001], d[2002]);
}
