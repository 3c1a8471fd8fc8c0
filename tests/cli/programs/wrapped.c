// A loop that stays as written holds a nest that changes.
#include <unistd.h>

int cells[300][300];

int main(int count, char **arguments) {
  for (int round = 0; round < 5 * count; round++) {
    for (int nap = 0; nap < 2 * count; nap++)
      usleep(1000);
    for (int j = 0; j < 300; j++)
      for (int i = 0; i < 300; i++)
        cells[i][j] += i + round;
  }
}
