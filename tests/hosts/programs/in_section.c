__attribute__((section("resident"))) void kernel(long n, double *a) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      a[i * n + j] += 1;
}
