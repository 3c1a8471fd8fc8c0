// A helper checks its arguments and picks one of three loops, and its caller stops at a failure; expect: interchanged
// flags: -ffp-contract=off -mllvm -inline-threshold=0
// by default: kernel reordered, kernel original
#include "support.h"

enum { CODES = 200, ORDER = 48 };

struct vector {
  const double *data;
  long length;
};

struct metric {
  long order, kind;
  _Bool is_valid;
};

int distance(const struct metric *metric, const struct vector *x, const struct vector *y, double *result) {
  if (!metric->is_valid || x->length != metric->order || y->length != metric->order)
    return 0;
  double sum = 0;
  switch (metric->kind) {
  case 0:
    for (long m = 0; m < metric->order; m++)
      sum += fabs(x->data[m] - y->data[m]);
    break;
  case 1:
    for (long m = 0; m < metric->order; m++)
      sum += (x->data[m] - y->data[m]) * (x->data[m] - y->data[m]);
    break;
  case 2:
    for (long m = 0; m < metric->order; m++)
      sum -= x->data[m] * y->data[m];
    break;
  default:
    return 0;
  }
  *result = sum;
  return 1;
}

KERNEL long kernel(const struct metric *metric, const struct vector *x, const struct vector *codes, long count) {
  long nearest = 0;
  double least = INFINITY;
  for (long i = 0; i < count; i++) {
    double own;
    if (!distance(metric, x, codes + i, &own))
      return -1 - i;
    if (own < least)
      least = own, nearest = i;
  }
  return nearest;
}

int main(void) {
  static double cells[CODES + 1][ORDER];
  static struct vector codes[CODES + 1];
  for (int n = 0; n < (CODES + 1) * ORDER; n++)
    cells[n / ORDER][n % ORDER] = n * n % 1009 / 7.0, codes[n / ORDER] = (struct vector){cells[n / ORDER], ORDER};
  for (volatile int at = 0; at < 12; at++) {
    struct metric metric = {ORDER, at % 4, at / 4 != 1};
    if (at == 8)
      codes[77] = (struct vector){0, 0};
    printf("%ld\n", kernel(&metric, codes + CODES, codes, CODES - at));
  }
}
