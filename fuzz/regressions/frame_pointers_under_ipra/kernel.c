// A copy that aligns its stack is called, with arguments on the stack, by a function that has a frame pointer too.
//
// options: verify
// flags: -O3 -march=x86-64 -fPIC -mllvm -enable-ipra

#include <stdint.h>

typedef int16_t i16;
typedef int64_t i64;
typedef uint8_t u8;
typedef uint32_t u32;
typedef uint64_t u64;

int descends(void);
void observe(uint64_t value);

__attribute__((nonnull)) int kernel(const i64 *values, u64 *out, u8 a0[static 1], u32 a1[static 1], u32 a2[static 1], u32 a3[static 1], u32 a4[static 1], i16 a5[static 1]) {
    u64 n0 = values[14];
    u64 n1 = values[15];
    u64 n2 = values[16];
    u32 s3 = {0};
    u32 s4 = {0};
    u64 j5 = {0};
    u32 s6 = {0};
    u64 k7 = values[21];
    u32 s8 = {0};
    u64 j9 = {0};
    u32 s10 = {0};
    u32 s11 = {0};
    u64 j12 = {0};
    u64 offset13 = values[27];
    s3 = (u32)2;
    s4 = (u32)-1;
    j5 = (u64)1;
    for (; (j5 < (n0 - (u64)1)); j5 = (j5 + (u64)3)) {
        s6 = ((k7 != (u64)0) ? (u32)a0[j5] : s3);
        s8 = s4;
        j9 = (u64)1;
        for (; (j9 <= ((n1 - (u64)1) - (u64)1)); j9 = (j9 + (u64)3)) {
            s10 = ((a2[((j9 * n0) + j5)] >> (u32)3) + (u32)7);
            s11 = s4;
            j12 = (u64)1;
            for (; (j12 <= (n2 - (u64)1)); j12 = (j12 + (u64)1)) {
                s10 = ((s10 * (u32)31) + a3[((n1 - (u64)1) - j9)]);
                s3 = (s3 + (a4[((j12 * (u64)32) + j5)] - s6));
                s4 = (s4 & (u32)a5[(offset13 + ((j9 * n2) + j12))]);
            }
            { u32 value = (a1[((j9 * (u64)32) + j5)] + s10); a1[((j9 * (u64)32) + j5)] = value; }
            s4 = (s11 & a3[j9]);
        }
        s4 = (s4 & s8);
    }
    *(u32 *)(out + 0) = s3;
    *(u32 *)(out + 1) = s4;
    if (descends()) observe(kernel(values, out, a0, a1, a2, a3, a4, a5));
    return 0;
}
