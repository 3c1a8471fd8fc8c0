// ISO C leaves these external names to the program, and any name to a static in a file without that name's header.
double flock[300][300];
int fileno, getpid, clock_gettime, pthread_atfork, syscall, write, loop_interchange_enter, loop_interchange_start;
static volatile int clock, fopen, strlen, timespec_get;
[[gnu::noinline]] static int getenv(void) { return ++clock + ++fopen + ++strlen + ++timespec_get; }

int main(void) {
  volatile long size = 300;
  long n = size;
  for (long j = 0; j < n; j++)
    for (long i = 0; i < n; i++)
      flock[i][j] += j;
  return flock[3][4] == 4 && getenv() == 4 ? 0 : 1;
}
