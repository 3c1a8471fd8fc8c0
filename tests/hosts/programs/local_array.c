// Nests that use a local array. The second leaves its address behind.
void use(float *);

void sums(const float *a, float *out, int rows, int cols) {
    float sum[64] = {0};
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++)
            sum[j] += a[i * cols + j];
    *out = sum[rows];
}

void addresses(float **table, int rows, int cols) {
    float local[64];
    for (int j = 0; j < cols; j++)
        for (int i = 0; i < rows; i++)
            table[i * cols + j] = local + j;
    use(*table);
}
