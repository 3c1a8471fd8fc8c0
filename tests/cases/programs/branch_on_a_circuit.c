// A condition is a circuit with shared parts; expect: same-output
// when forced: kernel reordered
#include "support.h"

KERNEL void kernel(long n, long p, long q) {
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++) {
      _Bool x = a[i][j] > p, y = b[i][j] > q, t;
      t = (x & (a[i][j] > 0)) | (y & (b[i][j] < 9)), y = (x | (b[i][j] > 0)) & (y | (a[i][j] < 0)), x = t;
      t = (x & (a[i][j] > 7)) | (y & (b[i][j] < 14)), y = (x | (b[i][j] > 3)) & (y | (a[i][j] < 11)), x = t;
      t = (x & (a[i][j] > 14)) | (y & (b[i][j] < 19)), y = (x | (b[i][j] > 6)) & (y | (a[i][j] < 22)), x = t;
      t = (x & (a[i][j] > 21)) | (y & (b[i][j] < 24)), y = (x | (b[i][j] > 9)) & (y | (a[i][j] < 33)), x = t;
      t = (x & (a[i][j] > 28)) | (y & (b[i][j] < 29)), y = (x | (b[i][j] > 12)) & (y | (a[i][j] < 44)), x = t;
      t = (x & (a[i][j] > 35)) | (y & (b[i][j] < 34)), y = (x | (b[i][j] > 15)) & (y | (a[i][j] < 55)), x = t;
      t = (x & (a[i][j] > 42)) | (y & (b[i][j] < 39)), y = (x | (b[i][j] > 18)) & (y | (a[i][j] < 66)), x = t;
      t = (x & (a[i][j] > 49)) | (y & (b[i][j] < 44)), y = (x | (b[i][j] > 21)) & (y | (a[i][j] < 77)), x = t;
      t = (x & (a[i][j] > 56)) | (y & (b[i][j] < 49)), y = (x | (b[i][j] > 24)) & (y | (a[i][j] < 88)), x = t;
      t = (x & (a[i][j] > 63)) | (y & (b[i][j] < 54)), y = (x | (b[i][j] > 27)) & (y | (a[i][j] < 99)), x = t;
      t = (x & (a[i][j] > 70)) | (y & (b[i][j] < 59)), y = (x | (b[i][j] > 30)) & (y | (a[i][j] < 110)), x = t;
      t = (x & (a[i][j] > 77)) | (y & (b[i][j] < 64)), y = (x | (b[i][j] > 33)) & (y | (a[i][j] < 121)), x = t;
      t = (x & (a[i][j] > 84)) | (y & (b[i][j] < 69)), y = (x | (b[i][j] > 36)) & (y | (a[i][j] < 132)), x = t;
      t = (x & (a[i][j] > 91)) | (y & (b[i][j] < 74)), y = (x | (b[i][j] > 39)) & (y | (a[i][j] < 143)), x = t;
      t = (x & (a[i][j] > 98)) | (y & (b[i][j] < 79)), y = (x | (b[i][j] > 42)) & (y | (a[i][j] < 154)), x = t;
      t = (x & (a[i][j] > 105)) | (y & (b[i][j] < 84)), y = (x | (b[i][j] > 45)) & (y | (a[i][j] < 165)), x = t;
      t = (x & (a[i][j] > 112)) | (y & (b[i][j] < 89)), y = (x | (b[i][j] > 48)) & (y | (a[i][j] < 176)), x = t;
      t = (x & (a[i][j] > 119)) | (y & (b[i][j] < 94)), y = (x | (b[i][j] > 51)) & (y | (a[i][j] < 187)), x = t;
      t = (x & (a[i][j] > 126)) | (y & (b[i][j] < 99)), y = (x | (b[i][j] > 54)) & (y | (a[i][j] < 198)), x = t;
      t = (x & (a[i][j] > 133)) | (y & (b[i][j] < 104)), y = (x | (b[i][j] > 57)) & (y | (a[i][j] < 209)), x = t;
      t = (x & (a[i][j] > 140)) | (y & (b[i][j] < 109)), y = (x | (b[i][j] > 60)) & (y | (a[i][j] < 220)), x = t;
      t = (x & (a[i][j] > 147)) | (y & (b[i][j] < 114)), y = (x | (b[i][j] > 63)) & (y | (a[i][j] < 231)), x = t;
      t = (x & (a[i][j] > 154)) | (y & (b[i][j] < 119)), y = (x | (b[i][j] > 66)) & (y | (a[i][j] < 242)), x = t;
      t = (x & (a[i][j] > 161)) | (y & (b[i][j] < 124)), y = (x | (b[i][j] > 69)) & (y | (a[i][j] < 253)), x = t;
      if (x)
        a[i][j] += 1;
    }
}
int main(void) {
  fill();
  kernel(N, 3, 5);
  report(0);
}
