void scale(int rows, int cols, double *cells, double factor) {
  for (int j = 0; j < cols; j++)
    for (int i = 0; i < rows; i++)
      cells[i * cols + j] *= factor;
}
