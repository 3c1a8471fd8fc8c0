// One copy takes the time loop with both its nests. Another changes only the first of two inner loops.
double a[600][600], b[600][600], c[600][600];

void sweep(int steps, int n) {
  for (int t = 0; t < steps; t++) {
    for (int j = 0; j < n; j++)
      for (int i = 0; i < n; i++)
        a[i][j] += b[i][j];
    for (int j = 0; j < n; j++)
      for (int i = 0; i < n; i++)
        b[i][j] *= c[i][j];
  }
}

void shift(int n) {
  for (int j = 1; j < n; j++) {
    for (int i = 0; i < n; i++)
      b[i][j] += 1;
    for (int i = 0; i < n; i++)
      a[i][j] = a[i + 1][j - 1] + 1;
  }
}

int main(int count, char **words) {
  sweep(20 * count, 500 * count);
  shift(500 * count);
}
