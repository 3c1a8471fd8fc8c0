// Columns whose walks could wait in a queue, with a way out that leads to a handler.
void look();
int kernel(long long rows, long long cols, const float *__restrict from, float *__restrict out, long long watched) {
  float weights[8];
  try {
    for (long long j = 0; j < cols; j++) {
      long long count = 1 + (long long)(j * 0.37f) % 7, first = j * 0.9f;
      for (long long tap = 0; tap < count; tap++)
        weights[tap] = 1.0f / (8 + tap + j);
      if (j % 128 == watched)
        look();
      for (long long i = 0; i < rows; i++) {
        float sum = 1;
        for (long long tap = 0; tap < count; tap++)
          sum += weights[tap] * from[i * cols + first + tap];
        out[i * cols + j] = sum;
      }
    }
  } catch (...) {
    return 1;
  }
  return 0;
}
