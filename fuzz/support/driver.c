// Runs kernels from several libraries on the same inputs and compares them with those of the first library.
//
//     driver INPUTS REFERENCE.so OTHER.so...
//
// INPUTS is a list of 64-bit words, as `Input::encode` writes it. For each input there is one line of output:
// `undefined` if the reference itself faults, hangs or makes a NaN, or else a tab-separated field for each other
// library, with the number of times that a reordered copy ran and then `same` or what differed.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fenv.h>
#include <setjmp.h>
#include <signal.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

enum { ARRAYS = 8, REGIONS = 2 * ARRAYS, RESULTS = 16, PAGE = 4096, SIZES = 10, LARGEST = PAGE << (SIZES - 1) };
enum { ZEROS, NOISE, FEW_8, FEW_16, FEW_32, FEW_64, FLOATS, DOUBLES, FEW_FLOATS, FEW_DOUBLES, FILLS };
// An odd number of words, so that no pitch in use makes rows equal.
enum { PERIOD = 8 * 4099 };
enum { STOPPED = -1, ABORTED = -2 };

typedef int Kernel(void *, void *, void *, void *, void *, void *, void *, void *, const int64_t *, uint64_t *);

typedef struct {
  int64_t bytes, fill, phase, at_end;
} Region;

// An offset into a region, or a plain number if the region is negative.
typedef struct {
  int64_t region, offset;
} Address;

typedef struct {
  Address to, value;
  int64_t bytes;
} Poke;

typedef struct {
  int64_t kernel, poke_count, value_count;
  Region regions[REGIONS];
  Address arrays[ARRAYS];
  Poke pokes[]; // The values follow.
} Input;

typedef struct {
  int signal, returned, error, reordered;
  uint64_t observed, results[RESULTS];
  char message[256];
} Outcome;

// Each region has a slot of every size, between pages that nothing may touch.
static char *slots[REGIONS][SIZES];
static char expected[REGIONS][LARGEST];
static _Alignas(8) char patterns[FILLS][PERIOD];
static Outcome outcome;
static sigjmp_buf escape;
static volatile sig_atomic_t running, ticks;

void observe(uint64_t value) { outcome.observed = outcome.observed * 1000003 + value + 1; }

void put(void *to, uint64_t value, int bytes) { memcpy(to, &value, (size_t)bytes); }

uint64_t get(const void *from, int bytes) {
  uint64_t value = 0;
  memcpy(&value, from, (size_t)bytes);
  return value;
}

uint32_t reciprocal(uint32_t value) { return UINT32_MAX / value; }

uint32_t together(uint32_t value) { return value ^ value >> 1; }

void note(const char *text, size_t length) {
  snprintf(outcome.message, sizeof outcome.message, "%.*s", (int)length, text);
  for (char *line_end; (line_end = strchr(outcome.message, '\n'));)
    *line_end = ' ';
}

_Noreturn void stop(size_t index, size_t length) {
  snprintf(outcome.message, sizeof outcome.message, "%zu is not below %zu", index, length);
  outcome.returned = STOPPED;
  siglongjmp(escape, 1);
}

void stop_if(int condition) {
  if (condition)
    stop(0, 0);
}

// Takes the place of libc's function, in which a Rust panic ends under `panic=abort`.
_Noreturn void abort(void) {
  if (!running)
    _exit(3);
  outcome.returned = ABORTED;
  siglongjmp(escape, 1);
}

// Takes the place of libc's function, to read what the `trace` option writes.
ssize_t write(int file, const void *text, size_t length) {
  if (!running || file != STDERR_FILENO)
    return syscall(SYS_write, file, text, length);
  outcome.reordered += memmem(text, length, "reordered", strlen("reordered")) != NULL;
  return (ssize_t)length;
}

static void on_signal(int number) {
  if (number == SIGVTALRM && (!running || ++ticks < 3))
    return;
  if (!running)
    _exit(3);
  outcome.signal = number;
  siglongjmp(escape, 1);
}

static void catch_signals(void) {
  const int numbers[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGVTALRM};
  struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_NODEFER | SA_RESTART};
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
    sigaction(numbers[i], &action, NULL);
  // The timer counts this process's own work, so a busy machine does not look like a hang.
  struct itimerval tick = {{0, 250000}, {0, 250000}};
  setitimer(ITIMER_VIRTUAL, &tick, NULL);
}

static _Noreturn void give_up(const char *why) {
  fprintf(stderr, "driver: %s\n", why);
  exit(2);
}

static void map_slots(void) {
  for (int region = 0; region < REGIONS; region++)
    for (int size = 0; size < SIZES; size++) {
      char *space = mmap(NULL, 3 * LARGEST, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
      if (space == MAP_FAILED || mprotect(space + LARGEST, (size_t)PAGE << size, PROT_READ | PROT_WRITE))
        give_up("cannot map memory");
      slots[region][size] = space + LARGEST;
    }
}

static void make_patterns(void) {
  uint64_t state = 1;
  for (int at = 0; at < PERIOD; at++) {
    state = state * 6364136223846793005u + 1442695040888963407u;
    int few = (int)(state >> 62);
    double real = few ? (double)(int32_t)(state >> 24) / 1.1e9 : 0;
    patterns[NOISE][at] = (char)(state >> 40);
    for (int width = 0; width < 4; width++)
      patterns[FEW_8 + width][at] = (char)(at % (1 << width) ? 0 : few);
    if (at % 4 == 0) {
      memcpy(patterns[FLOATS] + at, &(float){(float)real}, 4);
      memcpy(patterns[FEW_FLOATS] + at, &(float){(float)few / 4}, 4);
    }
    if (at % 8 == 0) {
      memcpy(patterns[DOUBLES] + at, &real, 8);
      memcpy(patterns[FEW_DOUBLES] + at, &(double){(double)few / 4}, 8);
    }
  }
}

static int size_class(const Input *input, int64_t region) {
  int size = 0;
  while (PAGE << size < input->regions[region].bytes)
    size++;
  return size;
}

static char *slot(const Input *input, int64_t region) { return slots[region][size_class(input, region)]; }

static size_t slot_bytes(const Input *input, int64_t region) {
  return input->regions[region].bytes ? (size_t)PAGE << size_class(input, region) : 0;
}

static uintptr_t resolve(const Input *input, Address address) {
  if (address.region < 0)
    return (uintptr_t)address.offset;
  const Region *region = &input->regions[address.region];
  int64_t spare = region->at_end || !region->bytes ? (PAGE << size_class(input, address.region)) - region->bytes : 0;
  return (uintptr_t)slot(input, address.region) + (uintptr_t)(spare + address.offset);
}

static void fill(const Input *input) {
  for (int region = 0; region < REGIONS; region++) {
    size_t phase = (size_t)input->regions[region].phase * 8 % PERIOD;
    for (size_t done = 0, bytes = slot_bytes(input, region), step; done < bytes; done += step, phase = 0) {
      step = bytes - done < PERIOD - phase ? bytes - done : PERIOD - phase;
      memcpy(slot(input, region) + done, patterns[input->regions[region].fill] + phase, step);
    }
  }
  for (const Poke *poke = input->pokes; poke < input->pokes + input->poke_count; poke++) {
    uint64_t value = poke->value.region < 0 ? (uint64_t)poke->value.offset : resolve(input, poke->value);
    memcpy((void *)resolve(input, poke->to), &value, (size_t)poke->bytes);
  }
}

static const int64_t *values(const Input *input) { return (const int64_t *)(input->pokes + input->poke_count); }

static void run(void *library, const Input *input) {
  char name[32];
  snprintf(name, sizeof name, "nest%d", (int)input->kernel);
  Kernel *kernel = (Kernel *)dlsym(library, name);
  if (!kernel)
    give_up(dlerror());
  void *a[ARRAYS];
  for (int i = 0; i < ARRAYS; i++)
    a[i] = (void *)resolve(input, input->arrays[i]);
  fill(input);
  memset(&outcome, 0, sizeof outcome);
  feclearexcept(FE_INVALID);
  ticks = 0;
  errno = 0;
  if (!sigsetjmp(escape, 0)) {
    running = 1;
    outcome.returned = kernel(a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], values(input), outcome.results);
  }
  running = 0;
  outcome.error = errno;
}

static void print_difference(const Input *input, const Outcome *wanted) {
  if (outcome.signal) {
    printf("%s", outcome.signal == SIGVTALRM ? "it hangs" : strsignal(outcome.signal));
    return;
  }
  if (outcome.returned != wanted->returned || strcmp(outcome.message, wanted->message)) {
    printf("it ends with %d \"%s\", not %d \"%s\"", outcome.returned, outcome.message, wanted->returned,
           wanted->message);
    return;
  }
  // Nothing can read an exclusive array after an abort, so a compiler may drop the last stores to it.
  for (int region = 0; region < REGIONS && outcome.returned != ABORTED; region++)
    if (memcmp(slot(input, region), expected[region], slot_bytes(input, region))) {
      const char *at = slot(input, region);
      for (const char *other = expected[region]; *at == *other; other++)
        at++;
      printf("region %d differs at byte %td", region, at - (char *)resolve(input, (Address){region, 0}));
      return;
    }
  if (memcmp(outcome.results, wanted->results, sizeof outcome.results))
    printf("a result differs");
  else if (outcome.error != wanted->error)
    printf("errno is %d, not %d", outcome.error, wanted->error);
  else
    printf(outcome.observed == wanted->observed ? "same" : "the calls to observe differ");
}

static void compare(const Input *input, void **libraries, int count) {
  run(libraries[0], input);
  // A kernel that makes a maths function fail keeps the NaN to itself.
  if (outcome.signal || (fetestexcept(FE_INVALID) && !outcome.error)) {
    puts("undefined");
    return;
  }
  Outcome wanted = outcome;
  for (int region = 0; region < REGIONS; region++)
    memcpy(expected[region], slot(input, region), slot_bytes(input, region));
  for (int i = 1; i < count; i++) {
    run(libraries[i], input);
    printf("%d ", outcome.reordered);
    print_difference(input, &wanted);
    putchar(i + 1 < count ? '\t' : '\n');
  }
}

int main(int argc, char **argv) {
  void *libraries[8];
  int count = argc - 2;
  FILE *file = count >= 2 && count <= 8 ? fopen(argv[1], "rb") : NULL;
  if (!file || fseek(file, 0, SEEK_END))
    give_up("usage: driver INPUTS REFERENCE.so OTHER.so...");
  size_t bytes = (size_t)ftell(file);
  char *words = malloc(bytes + 1);
  if (!words || fseek(file, 0, SEEK_SET) || fread(words, 1, bytes, file) != bytes)
    give_up("cannot read the inputs");
  for (int i = 0; i < count; i++)
    if (!(libraries[i] = dlopen(argv[i + 2], RTLD_NOW)))
      give_up(dlerror());
  map_slots();
  make_patterns();
  catch_signals();
  for (const Input *input = (const Input *)words; (const char *)input < words + bytes;
       input = (const Input *)(values(input) + input->value_count))
    compare(input, libraries, count);
  return 0;
}
