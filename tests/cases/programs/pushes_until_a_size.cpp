// The loop's bound is the size of a vector, which may be the one that grows; expect: same-output
// by default: single_ widened
#include <cstdio>
#include <vector>

__attribute__((noinline)) void single_steps(const std::vector<double> &in, std::vector<double> &out) {
  for (size_t at = 1; at < in.size(); at++)
    out.push_back(in[at] - in[at - 1]);
}

// Where both are one vector, the end runs away at half the speed of the counter.
__attribute__((noinline)) void pairs(const std::vector<double> &in, std::vector<double> &out) {
  for (size_t at = 1; at < in.size(); at += 2)
    out.push_back(in[at] * 0.5 + in[at - 1] * 0.25);
}

static void show(const std::vector<double> &numbers) {
  double total = 0;
  for (size_t at = 0; at < numbers.size(); at++)
    total += numbers[at] * (at + 1.0);
  printf("%a %zu %zu\n", total, numbers.size(), numbers.capacity());
}

int main() {
  for (size_t spare : {0, 5, 999, 5000})
    for (size_t count : {0, 1, 33, 1000}) {
      std::vector<double> in, out;
      in.reserve(spare);
      out.reserve(spare);
      for (size_t at = 0; at < count; at++)
        in.push_back(at * at % 101);
      single_steps(in, out);
      pairs(in, out);
      show(out);
      pairs(in, in);
      show(in);
    }
}
