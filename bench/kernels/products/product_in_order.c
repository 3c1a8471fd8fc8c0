// A scaled product whose loops are already in the best order.
#include "../harness/harness.h"
#ifdef BY_BLAS
#include <cblas.h>
#endif

#ifdef BY_HAND
#if defined __AVX512F__
enum { LANES = 8, TALL = 8 };
#elif defined __AVX__
enum { LANES = 4, TALL = 4 };
#else
enum { LANES = 2, TALL = 4 };
#endif
enum { WIDE = 3 * LANES, STRIP = 128, BAND = 240 };
typedef double Lanes __attribute__((vector_size(8 * LANES), aligned(8)));

__attribute__((always_inline, min_vector_width(512))) static inline void
tile(int terms, double factors[][TALL], Lanes panel[][3], double *c, long n) {
    Lanes sum[TALL][3];
    for (int i = 0; i < TALL; i++)
        for (int v = 0; v < 3; v++) {
            sum[i][v] = ((Lanes *)(c + i * n))[v];
            __builtin_prefetch((Lanes *)(c + (i + TALL) * n) + v + 1);
        }
    for (int k = 0; k < terms; k++)
#pragma unroll
        for (int i = 0; i < TALL; i++)
            for (int v = 0; v < 3; v++)
                sum[i][v] += factors[k][i] * panel[k][v];
    for (int i = 0; i < TALL; i++)
        for (int v = 0; v < 3; v++)
            ((Lanes *)(c + i * n))[v] = sum[i][v];
}
#endif

__attribute__((noinline)) void kernel(int m, int n, int p, const double *a, const double *b, double *c, double scale) {
#if defined BY_HAND
    // Tiles of results stay in registers while packed strips of a and b pass. Each takes its terms in the written order.
    for (int k0 = 0; k0 < p; k0 += STRIP)
        for (int top = 0; top < m; top += BAND) {
            int terms = p - k0 < STRIP ? p - k0 : STRIP, rows = m - top < BAND ? m - top : BAND;
            static _Alignas(64) double factors[BAND / TALL][STRIP][TALL];
            for (int i = 0; i < rows; i++)
                for (int k = 0; k < terms; k++)
                    factors[i / TALL][k][i % TALL] = scale * a[(top + i) * p + k0 + k];
            for (int j0 = 0; j0 < n; j0 += WIDE) {
                int width = n - j0 < WIDE ? n - j0 : WIDE;
                _Alignas(64) Lanes panel[STRIP][3];
                for (int k = 0; k < terms; k++)
                    if (width == WIDE)
                        memcpy(panel[k], b + (k0 + k) * n + j0, sizeof panel[k]);
                    else
                        memcpy(memset(panel[k], 0, sizeof panel[k]), b + (k0 + k) * n + j0, width * sizeof *b);
                for (int i0 = 0; i0 < rows; i0 += TALL) {
                    double *corner = c + (top + i0) * n + j0, edge[TALL][WIDE];
                    int tall = rows - i0 < TALL ? rows - i0 : TALL;
                    if (tall == TALL && width == WIDE) {
                        tile(terms, factors[i0 / TALL], panel, corner, n);
                        continue;
                    }
                    memset(edge, 0, sizeof edge);
                    for (int i = 0; i < tall; i++)
                        memcpy(edge[i], corner + i * n, width * sizeof *c);
                    tile(terms, factors[i0 / TALL], panel, edge[0], WIDE);
                    for (int i = 0; i < tall; i++)
                        memcpy(corner + i * n, edge[i], width * sizeof *c);
                }
            }
        }
#elif !defined BY_BLAS
    for (int i = 0; i < m; i++)
        for (int k = 0; k < p; k++) {
            double factor = scale * a[i * p + k];
            for (int j = 0; j < n; j++)
                c[i * n + j] += factor * b[k * n + j];
        }
#else
    cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, p, scale, a, p, b, n, 1, c, n);
#endif
}

int main(int argc, char **argv) {
    int size = read_size(argc, argv, 900);
    int m = depth_or(size + 3), n = cols_or(size + 5), p = rows_or(size);
    double *a = doubles((size_t)m * p), *b = doubles((size_t)p * n), *c = doubles((size_t)m * n);
    double scale = 1.0 / (p + 1);

    kernel(m, n, p, a, b, c, scale);
    hash(c, (size_t)m * n, sizeof *c);
    REPORT(kernel(m, n, p, a, b, c, scale));
}
