// Both state variables need a slot for each column, and no output can hold them.
void filter(unsigned long rows, unsigned long cols, const float *in, float *out) {
    for (unsigned long j = 0; j < cols; j++) {
        float y1 = 0, y2 = 0;
        for (unsigned long i = 0; i < rows; i++) {
            float y = in[i * cols + j] + 0.5f * y1 - 0.25f * y2;
            out[i * cols + j] = y;
            y2 = y1;
            y1 = y;
        }
    }
}
