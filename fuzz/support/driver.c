// Runs kernels from several libraries on the same inputs and compares them with those of the first library.
//
//     driver INPUTS MEASURES_STACK REFERENCE.so OTHER.so...
//
// INPUTS is a list of 64-bit words, as `Input::encode` writes it. For each input there is one line of output:
// `undefined` if the reference itself faults, hangs or makes a NaN, or else a tab-separated field for each other
// library. A field has five parts: the number of times that a reordered copy ran, the bytes of stack that the run took,
// the floating-point traps that it raised and the reference did not, and then `0 same`, or else a digest of the outcome
// and what differed.

#define _GNU_SOURCE
#include <dlfcn.h>
#include <errno.h>
#include <fenv.h>
#include <math.h>
#include <setjmp.h>
#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

enum { ARRAYS = 14, REGIONS = 2 * ARRAYS, RESULTS = 16, PAGE = 4096, SIZES = 10, LARGEST = PAGE << (SIZES - 1) };
enum { ZEROS, NOISE, FEW_8, FEW_16, FEW_32, FEW_64, FLOATS, DOUBLES, FEW_FLOATS, FEW_DOUBLES };
// The last four hold NaNs and both zeros.
enum { SMALL_FLOATS = FEW_DOUBLES + 1, SMALL_DOUBLES, TIED_FLOATS, TIED_DOUBLES, ZERO_FLOATS, ZERO_DOUBLES, FILLS };
// An odd number of words, so that no pitch in use makes rows equal.
enum { PERIOD = 8 * 4099 };
// How much of the stack is painted before a run, and how finely its use is measured.
enum { STACK = 64 << 10, STACK_STEP = 512 };
enum { STOPPED = -1, ABORTED = -2 };

// A kernel declares only the arrays that it has.
typedef int Kernel(const int64_t *, uint64_t *, void *, void *, void *, void *, void *, void *, void *, void *, void *,
                   void *, void *, void *, void *, void *);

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
  int signal, returned, error, reordered, traps, stack;
  uint64_t observed, results[RESULTS];
  char message[256];
} Outcome;

// Each region has a slot of every size, between pages that nothing may touch.
static char *slots[REGIONS][SIZES];
static char expected[REGIONS][LARGEST];
static _Alignas(8) char patterns[FILLS][PERIOD];
static char paint[STACK_STEP];
static uintptr_t painted;
static Outcome outcome;
static sigjmp_buf escape;
static volatile sig_atomic_t running, ticks;

void observe(uint64_t value) { outcome.observed = outcome.observed * 1000003 + value + 1; }

void put(void *to, uint64_t value, int bytes) { memcpy(to, &value, (size_t)bytes); }

void put_real(void *to, double value) { memcpy(to, &value, sizeof value); }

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
  // On the kernel's own stack, a tick would count as that kernel's use.
  static char stack[1 << 17];
  sigaltstack(&(stack_t){.ss_sp = stack, .ss_size = sizeof stack}, NULL);
  struct sigaction action = {.sa_handler = on_signal, .sa_flags = SA_NODEFER | SA_RESTART | SA_ONSTACK};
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
    double zero = (state >> 50) % 23 ? state >> 49 & 1 ? 0.0 : -0.0 : NAN, tied = few < 2 ? zero : few - 2.5;
    patterns[NOISE][at] = (char)(state >> 40);
    for (int width = 0; width < 4; width++)
      patterns[FEW_8 + width][at] = (char)(at % (1 << width) ? 0 : few);
    if (at % 4 == 0) {
      memcpy(patterns[FLOATS] + at, &(float){(float)real}, 4);
      memcpy(patterns[SMALL_FLOATS] + at, &(float){(float)real / 16}, 4);
      memcpy(patterns[TIED_FLOATS] + at, &(float){(float)tied}, 4);
      memcpy(patterns[ZERO_FLOATS] + at, &(float){(float)zero}, 4);
      memcpy(patterns[FEW_FLOATS] + at, &(float){(float)few / 4}, 4);
    }
    if (at % 8 == 0) {
      memcpy(patterns[DOUBLES] + at, &real, 8);
      memcpy(patterns[SMALL_DOUBLES] + at, &(double){real / 16}, 8);
      memcpy(patterns[TIED_DOUBLES] + at, &tied, 8);
      memcpy(patterns[ZERO_DOUBLES] + at, &zero, 8);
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

// Paints the stack below the caller's frame.
__attribute__((noinline)) static void paint_stack(void) {
  char area[STACK];
  memset(area, paint[0], sizeof area);
  painted = (uintptr_t)area;
  __asm__ volatile("" : : "r"(area) : "memory");
}

static int stack_used(void) {
  int spared = 0;
  while (spared < STACK && !memcmp((const char *)painted + spared, paint, STACK_STEP))
    spared += STACK_STEP;
  return STACK - spared;
}

static Kernel *find_kernel(void *library, int64_t number) {
  char name[32];
  snprintf(name, sizeof name, "nest%lld", (long long)number);
  Kernel *kernel = (Kernel *)dlsym(library, name);
  if (!kernel)
    give_up(dlerror());
  return kernel;
}

static void run(Kernel *kernel, const Input *input, bool measures_stack) {
  void *a[ARRAYS];
  for (int i = 0; i < ARRAYS; i++)
    a[i] = (void *)resolve(input, input->arrays[i]);
  fill(input);
  memset(&outcome, 0, sizeof outcome);
  if (measures_stack)
    paint_stack();
  if (fetestexcept(FE_INVALID | FE_DIVBYZERO))
    feclearexcept(FE_INVALID | FE_DIVBYZERO);
  ticks = 0;
  errno = 0;
  if (!sigsetjmp(escape, 0)) {
    running = 1;
    outcome.returned = kernel(values(input), outcome.results, a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8],
                              a[9], a[10], a[11], a[12], a[13]);
  }
  running = 0;
  outcome.error = errno;
  outcome.traps = fetestexcept(FE_INVALID | FE_DIVBYZERO);
  outcome.stack = measures_stack ? stack_used() : 0;
}

// Says in `text` how the outcome differs from `wanted`, if it does.
static bool differs(const Input *input, const Outcome *wanted, char *text, size_t room) {
  if (outcome.signal)
    return snprintf(text, room, "%s", outcome.signal == SIGVTALRM ? "it hangs" : strsignal(outcome.signal));
  if (outcome.returned != wanted->returned || strcmp(outcome.message, wanted->message))
    return snprintf(text, room, "it ends with %d \"%s\", not %d \"%s\"", outcome.returned, outcome.message,
                    wanted->returned, wanted->message);
  // Nothing can read an exclusive array after an abort, so a compiler may drop the last stores to it.
  for (int region = 0; region < REGIONS && outcome.returned != ABORTED; region++)
    if (memcmp(slot(input, region), expected[region], slot_bytes(input, region))) {
      const char *at = slot(input, region), *start = (char *)resolve(input, (Address){region, 0});
      for (const char *other = expected[region]; *at == *other; other++)
        at++;
      return snprintf(text, room, "region %d differs at byte %td", region, at - start);
    }
  if (memcmp(outcome.results, wanted->results, sizeof outcome.results))
    return snprintf(text, room, "a result differs");
  if (outcome.error != wanted->error)
    return snprintf(text, room, "errno is %d, not %d", outcome.error, wanted->error);
  return outcome.observed != wanted->observed && snprintf(text, room, "the calls to observe differ");
}

static uint64_t absorb(uint64_t digest, const void *bytes, size_t count) {
  for (size_t at = 0; at < count; at++)
    digest = (digest ^ ((const unsigned char *)bytes)[at]) * 1099511628211u;
  return digest;
}

// Two builds that differ from the reference in the same way have the same digest, which is never zero.
static unsigned long long digest(const Input *input) {
  if (outcome.signal)
    return (unsigned)outcome.signal;
  const int64_t numbers[] = {outcome.returned, outcome.error, (int64_t)outcome.observed};
  uint64_t digest = absorb(absorb(1, numbers, sizeof numbers), outcome.results, sizeof outcome.results);
  for (int region = 0; region < REGIONS && outcome.returned != ABORTED; region++)
    digest = absorb(digest, slot(input, region), slot_bytes(input, region));
  return absorb(digest, outcome.message, strlen(outcome.message)) | 1u << 31;
}

static void compare(const Input *input, Kernel **kernels, int count, bool measures_stack) {
  run(kernels[0], input, false);
  // A kernel that makes a maths function fail keeps the NaN to itself, and one that is given NaNs makes no others.
  bool has_nans = false;
  for (int region = 0; region < REGIONS; region++)
    has_nans |= input->regions[region].fill >= TIED_FLOATS;
  if (outcome.signal || (outcome.traps & FE_INVALID && !outcome.error && !has_nans)) {
    puts("undefined");
    return;
  }
  Outcome wanted = outcome;
  // Whether comparing a NaN raises the flag depends on the instruction that LLVM chooses.
  wanted.traps |= has_nans ? FE_INVALID : 0;
  for (int region = 0; region < REGIONS; region++)
    memcpy(expected[region], slot(input, region), slot_bytes(input, region));
  for (int i = 1; i < count; i++) {
    run(kernels[i], input, measures_stack);
    char text[3 * sizeof outcome.message];
    bool differed = differs(input, &wanted, text, sizeof text);
    printf("%d %d %d %llu %s%c", outcome.reordered, outcome.stack, outcome.traps & ~wanted.traps,
           differed ? digest(input) : 0, differed ? text : "same", i + 1 < count ? '\t' : '\n');
  }
}

int main(int argc, char **argv) {
  void *libraries[8];
  int count = argc - 3;
  FILE *file = count >= 2 && count <= 8 ? fopen(argv[1], "rb") : NULL;
  if (!file || fseek(file, 0, SEEK_END))
    give_up("usage: driver INPUTS MEASURES_STACK REFERENCE.so OTHER.so...");
  size_t bytes = (size_t)ftell(file);
  char *words = malloc(bytes + 1);
  if (!words || fseek(file, 0, SEEK_SET) || fread(words, 1, bytes, file) != bytes)
    give_up("cannot read the inputs");
  for (int i = 0; i < count; i++)
    if (!(libraries[i] = dlopen(argv[i + 3], RTLD_NOW)))
      give_up(dlerror());
  memset(paint, 0xa5, sizeof paint);
#ifdef _OPENMP
  // The library starts here, and not in the first kernel that uses it, whose `errno` it would change.
#pragma omp parallel num_threads(1)
  ticks = 0;
#endif
  map_slots();
  make_patterns();
  catch_signals();
  Kernel *kernels[8];
  int64_t found = -1;
  for (const Input *input = (const Input *)words; (const char *)input < words + bytes;
       input = (const Input *)(values(input) + input->value_count)) {
    for (int i = 0; i < count && found != input->kernel; i++)
      kernels[i] = find_kernel(libraries[i], input->kernel);
    found = input->kernel;
    compare(input, kernels, count, !strcmp(argv[2], "true"));
  }
  return 0;
}
