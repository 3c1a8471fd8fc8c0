// What the cases share: matrices, their digest, and memory that ends at an unreadable page.
#pragma once

#include <errno.h>
#include <limits.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define KERNEL __attribute__((noinline))
enum { N = 256 };
int a[N][N], b[N][N], c[N];

KERNEL static void fill(void) {
  uint32_t seed = 12345u;
  for (int n = 0; n < N * N; n++) {
    seed = seed * 1664525u + 1013904223u;
    a[n / N][n % N] = seed >> 22;
    b[n / N][n % N] = seed >> 12 & 255;
  }
}

KERNEL static void report(long extra) {
  uint64_t digest = 0xcbf29ce484222325u;
  for (int n = 0; n < N * N; n++)
    digest = (digest ^ (a[n / N][n % N] + 31u * b[n / N][n % N] + 977u * c[n % N])) * 0x100000001b3u;
  printf("%016llx %ld\n", (unsigned long long)digest, extra);
}

// Room for a table that ends where readable memory does.
static void *at_page_end(size_t bytes) {
  char *pages = mmap(0, 1 << 17, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages + (1 << 16), 1 << 16, PROT_NONE);
  return pages + (1 << 16) - bytes;
}

KERNEL _Noreturn void stop(long at) {
  report(at);
  exit(0);
}
