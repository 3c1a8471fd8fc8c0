// One nest calls another, which sleeps and is once left by an exception. A child process calls it once more.
#include <sys/wait.h>
#include <unistd.h>

[[gnu::noinline]] void inner(int n, int last) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      usleep(5000);
      if (i * n + j == last)
        throw i;
    }
}

[[gnu::noinline]] void outer(int rows, int cols) {
  try {
    for (int i = 0; i < rows; i++)
      for (int j = 0; j < cols; j++)
        inner(rows, i == rows - 1 && j == cols - 1 ? 1 : -1);
  } catch (int) {
  }
}

int main(int count, char **) {
  outer(count + 1, count + 2);
  if (fork() == 0)
    inner(count, -1);
  else
    wait(nullptr);
}
