// `program SIZE` runs each nest once. With a second argument, the output overlaps the input.
#include <cstdio>
#include <cstdlib>

#define NEST __attribute__((noinline)) void

namespace image {
NEST brighten(int n, const double *a, double *out) {
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++)
            out[i * n + j] += 2 * a[i * n + j];
}
} // namespace image

namespace sound {
NEST filter(int n, const double *a, double *out) {
    for (int j = 0; j < n; j++) {
        double y1 = 0, y2 = 0;
        for (int i = 0; i < n; i++) {
            double y = a[i * n + j] + 0.5 * y1 - 0.25 * y2;
            out[i * n + j] += y;
            y2 = y1;
            y1 = y;
        }
    }
}
} // namespace sound

NEST product(int n, const double *a, double *out) {
    for (int i = 0; i < n; i++)
        for (int j = 0; j < n; j++) {
            double sum = out[i * n + j];
            for (int k = 0; k < n; k++)
                sum += a[i * n + k] * a[k * n + j];
            out[i * n + j] = sum;
        }
}

NEST transpose(int n, const double *a, double *out) {
    for (int j = 0; j < n; j++)
        for (int i = 0; i < n; i++)
            out[j * n + i] += a[i * n + j];
}

// The guard of this nest is the same in every step.
NEST steps(int n, const double *a, double *out) {
    for (int step = 0; step < n / 8; step++)
        for (int j = 0; j < n - 1; j++)
            for (int i = 0; i < n - 1; i++)
                out[i * n + j] = 0.5 * out[(i + 1) * n + j + 1] + a[i * n + j];
}

int main(int argc, char **argv) {
    int n = std::atoi(argv[1]);
    double *a = new double[2 * n * n], *out = a + (argc > 2 ? n - 1 : n * n), digest = 0;
    for (int at = 0; at < 2 * n * n; at++)
        a[at] = at % 251 * 1e-6;
    image::brighten(n, a, out);
    sound::filter(n, a, out);
    product(n, a, out);
    transpose(n, a, out);
    steps(n, a, out);
    for (int at = 0; at < 2 * n * n; at++)
        digest += a[at] * (at % 97);
    std::printf("%a\n", digest);
}
