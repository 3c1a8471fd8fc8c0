// Two hot loops that are in no nest. One gets a copy, and the other is a recursive filter.
enum { N = 1 << 18 };
float a[N], b[N];

[[gnu::noinline]] void round_down(int n) {
  // The baseline has no instruction for this.
  for (int i = 0; i < n; i++)
    a[i] = __builtin_floorf(b[i]);
}

[[gnu::noinline]] void smooth(int n, float last) {
  for (int i = 0; i < n; i++)
    b[i] = last = last * 0.5f + a[i];
}

int main(int count, char **words) {
  round_down(N / count);
  smooth(N / count, 1);
}
