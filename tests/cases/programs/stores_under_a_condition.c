// A single loop stores and computes only where its condition holds, in any mixture of lanes; expect: same-output
// flags: -ffp-contract=off
// by default: keep_large widened, divide widened
#include "support.h"
#include <fenv.h>

enum { COUNT = 4096 };

KERNEL void keep_large(float *to, const float *from, int n) {
    for (int i = 0; i < n; i++)
        if (from[i] > 1)
            to[i] = from[i];
}

KERNEL void divide(float *to, const float *from, int n) {
    for (int i = 0; i < n; i++)
        if (from[i] > 0)
            to[i] = to[i] / from[i] + 1;
}

KERNEL void nearer(float *to, const float *from, int n) {
    for (int i = 0; i < n; i++)
        if (from[i] > 1) {
            float old = to[i];
            to[i] = from[i];
            a[0][i] = (int)old;
        }
}

int main(void) {
    void (*const kernels[])(float *, const float *, int) = {keep_large, divide, nearer};
    static float from[2 * COUNT];
    // The conditions fail for all elements beyond its end.
    float *to = at_page_end((COUNT - 3) * sizeof *to);
    for (int k = 0; k < 3; k++)
        for (int period = 1; period < 40; period += 3) {
            int count = k == 2 ? N : COUNT - 3;
            for (int i = 0; i < count; i++)
                to[i] = (float)i, from[i] = i / period % 2 || i % 97 == 0 ? 3 : 0;
            memset(from + count, 0, COUNT * sizeof *from);
            kernels[k](to, from, 2 * count);
            double digest = 0;
            for (int i = 0; i < count; i++)
                digest = digest * 0.999 + to[i];
            printf("%a %d\n", digest, fetestexcept(FE_DIVBYZERO | FE_INVALID));
            report(0);
        }
}
