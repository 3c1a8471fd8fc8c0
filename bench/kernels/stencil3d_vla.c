// Seven-point heat stencil on VLA parameters, looping x, y, z over a [z][y][x] grid.
#include "harness/harness.h"

__attribute__((noinline)) void kernel(int nz, int ny, int nx, double in[nz][ny][nx], double out[nz][ny][nx]) {
#ifndef BY_HAND
    for (int x = 1; x < nx - 1; x++)
        for (int y = 1; y < ny - 1; y++)
            for (int z = 1; z < nz - 1; z++)
                out[z][y][x] = 0.4 * in[z][y][x] + 0.1 * (in[z][y][x - 1] + in[z][y][x + 1] + in[z][y - 1][x] +
                                                          in[z][y + 1][x] + in[z - 1][y][x] + in[z + 1][y][x]);
#else
    for (int z = 1; z < nz - 1; z++)
        for (int y = 1; y < ny - 1; y++)
            for (int x = 1; x < nx - 1; x++)
                out[z][y][x] = 0.4 * in[z][y][x] + 0.1 * (in[z][y][x - 1] + in[z][y][x + 1] + in[z][y - 1][x] +
                                                          in[z][y + 1][x] + in[z - 1][y][x] + in[z + 1][y][x]);
#endif
}

int main(int argc, char **argv) {
    int size = read_size(argc, argv, 140);
    // A given number of rows is spread over the two outer dimensions.
    int side = 0;
    while (side * side < size)
        side++;
    int nz = (given_shape ? side : size) + 2, ny = given_shape ? side + 2 : size + 5;
    int nx = cols_or(size + size / 3) + 2;
    size_t count = (size_t)nz * ny * nx;
    void *in = doubles(count), *out = doubles(count);

    kernel(nz, ny, nx, in, out);
    hash(out, count, sizeof(double));
    REPORT(kernel(nz, ny, nx, in, out));
}
