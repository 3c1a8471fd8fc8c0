// A sorting network feeds a subscript; expect: same-output
// when forced: kernel reordered
#include "support.h"

#define SORT(x, y) { int low = x < y ? x : y; y = x < y ? y : x; x = low; }
KERNEL void kernel(long n) {
  for (long j = 0; j < n; j++) {
    int s = 0;
    for (long i = 0; i < n; i++) {
      int v0 = b[i + 0][j + 0];
      int v1 = b[i + 0][j + 1];
      int v2 = b[i + 0][j + 2];
      int v3 = b[i + 0][j + 3];
      int v4 = b[i + 0][j + 4];
      int v5 = b[i + 1][j + 0];
      int v6 = b[i + 1][j + 1];
      int v7 = b[i + 1][j + 2];
      int v8 = b[i + 1][j + 3];
      int v9 = b[i + 1][j + 4];
      int v10 = b[i + 2][j + 0];
      int v11 = b[i + 2][j + 1];
      int v12 = b[i + 2][j + 2];
      int v13 = b[i + 2][j + 3];
      int v14 = b[i + 2][j + 4];
      int v15 = b[i + 3][j + 0];
      int v16 = b[i + 3][j + 1];
      int v17 = b[i + 3][j + 2];
      int v18 = b[i + 3][j + 3];
      int v19 = b[i + 3][j + 4];
      int v20 = b[i + 4][j + 0];
      int v21 = b[i + 4][j + 1];
      int v22 = b[i + 4][j + 2];
      int v23 = b[i + 4][j + 3];
      int v24 = b[i + 4][j + 4];
      SORT(v0, v1) SORT(v2, v3) SORT(v4, v5) SORT(v6, v7) SORT(v8, v9) SORT(v10, v11) SORT(v12, v13) SORT(v14, v15) SORT(v16, v17) SORT(v18, v19) SORT(v20, v21) SORT(v22, v23)
      SORT(v1, v2) SORT(v3, v4) SORT(v5, v6) SORT(v7, v8) SORT(v9, v10) SORT(v11, v12) SORT(v13, v14) SORT(v15, v16) SORT(v17, v18) SORT(v19, v20) SORT(v21, v22) SORT(v23, v24)
      SORT(v0, v1) SORT(v2, v3) SORT(v4, v5) SORT(v6, v7) SORT(v8, v9) SORT(v10, v11) SORT(v12, v13) SORT(v14, v15) SORT(v16, v17) SORT(v18, v19) SORT(v20, v21) SORT(v22, v23)
      SORT(v1, v2) SORT(v3, v4) SORT(v5, v6) SORT(v7, v8) SORT(v9, v10) SORT(v11, v12) SORT(v13, v14) SORT(v15, v16) SORT(v17, v18) SORT(v19, v20) SORT(v21, v22) SORT(v23, v24)
      SORT(v0, v1) SORT(v2, v3) SORT(v4, v5) SORT(v6, v7) SORT(v8, v9) SORT(v10, v11) SORT(v12, v13) SORT(v14, v15) SORT(v16, v17) SORT(v18, v19) SORT(v20, v21) SORT(v22, v23)
      SORT(v1, v2) SORT(v3, v4) SORT(v5, v6) SORT(v7, v8) SORT(v9, v10) SORT(v11, v12) SORT(v13, v14) SORT(v15, v16) SORT(v17, v18) SORT(v19, v20) SORT(v21, v22) SORT(v23, v24)
      SORT(v0, v1) SORT(v2, v3) SORT(v4, v5) SORT(v6, v7) SORT(v8, v9) SORT(v10, v11) SORT(v12, v13) SORT(v14, v15) SORT(v16, v17) SORT(v18, v19) SORT(v20, v21) SORT(v22, v23)
      SORT(v1, v2) SORT(v3, v4) SORT(v5, v6) SORT(v7, v8) SORT(v9, v10) SORT(v11, v12) SORT(v13, v14) SORT(v15, v16) SORT(v17, v18) SORT(v19, v20) SORT(v21, v22) SORT(v23, v24)
      SORT(v0, v1) SORT(v2, v3) SORT(v4, v5) SORT(v6, v7) SORT(v8, v9) SORT(v10, v11) SORT(v12, v13) SORT(v14, v15) SORT(v16, v17) SORT(v18, v19) SORT(v20, v21) SORT(v22, v23)
      SORT(v1, v2) SORT(v3, v4) SORT(v5, v6) SORT(v7, v8) SORT(v9, v10) SORT(v11, v12) SORT(v13, v14) SORT(v15, v16) SORT(v17, v18) SORT(v19, v20) SORT(v21, v22) SORT(v23, v24)
      SORT(v0, v1) SORT(v2, v3) SORT(v4, v5) SORT(v6, v7) SORT(v8, v9) SORT(v10, v11) SORT(v12, v13) SORT(v14, v15) SORT(v16, v17) SORT(v18, v19) SORT(v20, v21) SORT(v22, v23)
      SORT(v1, v2) SORT(v3, v4) SORT(v5, v6) SORT(v7, v8) SORT(v9, v10) SORT(v11, v12) SORT(v13, v14) SORT(v15, v16) SORT(v17, v18) SORT(v19, v20) SORT(v21, v22) SORT(v23, v24)
      SORT(v0, v1) SORT(v2, v3) SORT(v4, v5) SORT(v6, v7) SORT(v8, v9) SORT(v10, v11) SORT(v12, v13) SORT(v14, v15) SORT(v16, v17) SORT(v18, v19) SORT(v20, v21) SORT(v22, v23)
      SORT(v1, v2) SORT(v3, v4) SORT(v5, v6) SORT(v7, v8) SORT(v9, v10) SORT(v11, v12) SORT(v13, v14) SORT(v15, v16) SORT(v17, v18) SORT(v19, v20) SORT(v21, v22) SORT(v23, v24)
      SORT(v0, v1) SORT(v2, v3) SORT(v4, v5) SORT(v6, v7) SORT(v8, v9) SORT(v10, v11) SORT(v12, v13) SORT(v14, v15) SORT(v16, v17) SORT(v18, v19) SORT(v20, v21) SORT(v22, v23)
      SORT(v1, v2) SORT(v3, v4) SORT(v5, v6) SORT(v7, v8) SORT(v9, v10) SORT(v11, v12) SORT(v13, v14) SORT(v15, v16) SORT(v17, v18) SORT(v19, v20) SORT(v21, v22) SORT(v23, v24)
      SORT(v0, v1) SORT(v2, v3) SORT(v4, v5) SORT(v6, v7) SORT(v8, v9) SORT(v10, v11) SORT(v12, v13) SORT(v14, v15) SORT(v16, v17) SORT(v18, v19) SORT(v20, v21) SORT(v22, v23)
      SORT(v1, v2) SORT(v3, v4) SORT(v5, v6) SORT(v7, v8) SORT(v9, v10) SORT(v11, v12) SORT(v13, v14) SORT(v15, v16) SORT(v17, v18) SORT(v19, v20) SORT(v21, v22) SORT(v23, v24)
      SORT(v0, v1) SORT(v2, v3) SORT(v4, v5) SORT(v6, v7) SORT(v8, v9) SORT(v10, v11) SORT(v12, v13) SORT(v14, v15) SORT(v16, v17) SORT(v18, v19) SORT(v20, v21) SORT(v22, v23)
      SORT(v1, v2) SORT(v3, v4) SORT(v5, v6) SORT(v7, v8) SORT(v9, v10) SORT(v11, v12) SORT(v13, v14) SORT(v15, v16) SORT(v17, v18) SORT(v19, v20) SORT(v21, v22) SORT(v23, v24)
      SORT(v0, v1) SORT(v2, v3) SORT(v4, v5) SORT(v6, v7) SORT(v8, v9) SORT(v10, v11) SORT(v12, v13) SORT(v14, v15) SORT(v16, v17) SORT(v18, v19) SORT(v20, v21) SORT(v22, v23)
      SORT(v1, v2) SORT(v3, v4) SORT(v5, v6) SORT(v7, v8) SORT(v9, v10) SORT(v11, v12) SORT(v13, v14) SORT(v15, v16) SORT(v17, v18) SORT(v19, v20) SORT(v21, v22) SORT(v23, v24)
      SORT(v0, v1) SORT(v2, v3) SORT(v4, v5) SORT(v6, v7) SORT(v8, v9) SORT(v10, v11) SORT(v12, v13) SORT(v14, v15) SORT(v16, v17) SORT(v18, v19) SORT(v20, v21) SORT(v22, v23)
      SORT(v1, v2) SORT(v3, v4) SORT(v5, v6) SORT(v7, v8) SORT(v9, v10) SORT(v11, v12) SORT(v13, v14) SORT(v15, v16) SORT(v17, v18) SORT(v19, v20) SORT(v21, v22) SORT(v23, v24)
      SORT(v0, v1) SORT(v2, v3) SORT(v4, v5) SORT(v6, v7) SORT(v8, v9) SORT(v10, v11) SORT(v12, v13) SORT(v14, v15) SORT(v16, v17) SORT(v18, v19) SORT(v20, v21) SORT(v22, v23)
      s += c[v12] * (int)(j + 1);
    }
    a[0][j] = s;
  }
}
int main(void) {
  fill();
  kernel(N - 5);
  report(0);
}
