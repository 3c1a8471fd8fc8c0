// The same work on every element, and on every other one.
void dense(long n, float *out, const float *a, const float *b) {
  for (long j = 0; j < n; j++)
    out[j] += a[j] / b[j];
}

void with_gaps(long n, float *out, const float *a, const float *b) {
  for (long j = 0; j < n; j += 2)
    out[j] += a[j] / b[j];
}
