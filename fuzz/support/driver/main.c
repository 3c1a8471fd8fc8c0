// Runs kernels from several builds on the same inputs and compares them with those of the first build.
//
//     driver INPUTS MEASURES_STACK COMPARES_ERRNO REFERENCE OTHER...
//
// INPUTS is a list of 64-bit words, as `Input::encode` writes it. For each input there is one line of output:
// `undefined` if the reference itself faults, hangs or makes a NaN, or else a tab-separated field for each other
// build. A field has these parts:
//
// - the number of times that a reordered copy ran;
// - the most bytes of stack that the run took, and the most that it held while it called out;
// - how many more calls of the allocator it made than the reference;
// - the bytes of code that it executed, if the build counts them;
// - the floating-point traps that it raised and the reference did not;
// - `0 same`, or else a digest of the outcome and what differed.

#include "driver.h"

#include <fenv.h>
#include <sys/time.h>
#include <unistd.h>

Outcome outcome;
sigjmp_buf escape;
volatile sig_atomic_t running;
static volatile sig_atomic_t ticks;
static char expected[REGIONS][LARGEST];
static bool measures_stack, compares_errno;

static void on_signal(int number, siginfo_t *signal, void *context) {
  if (number == SIGSEGV && map_on_demand(signal->si_addr))
    return;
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
  struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_NODEFER | SA_RESTART | SA_ONSTACK};
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++)
    sigaction(numbers[i], &action, NULL);
  // The timer counts this process's own work, so a busy machine does not look like a hang.
  struct itimerval tick = {{0, 250000}, {0, 250000}};
  setitimer(ITIMER_VIRTUAL, &tick, NULL);
}

_Noreturn void give_up(const char *why) {
  fprintf(stderr, "driver: %s\n", why);
  exit(2);
}

static const int64_t *values(const Input *input) { return (const int64_t *)(input->pokes + input->poke_count); }

static void run(Kernel *kernel, const Input *input, bool is_reference) {
  void *a[ARRAYS];
  for (int i = 0; i < ARRAYS; i++)
    a[i] = (void *)resolve(input, input->arrays[i]);
  fill(input);
  memset(&outcome, 0, sizeof outcome);
  if (input->has_gaps)
    open_gaps(input, is_reference);
  if (measures_stack)
    paint_stack();
  if (fetestexcept(FE_INVALID | FE_DIVBYZERO))
    feclearexcept(FE_INVALID | FE_DIVBYZERO);
  ticks = 0;
  *error_code() = 0;
  if (input->mode != USUAL)
    set_mode(input->mode);
  if (!sigsetjmp(escape, 0)) {
    running = 1;
    outcome.returned = kernel(values(input), outcome.results, a[0], a[1], a[2], a[3], a[4], a[5], a[6], a[7], a[8],
                              a[9], a[10], a[11], a[12], a[13]);
  }
  running = 0;
  outcome.error = *error_code();
  outcome.traps = fetestexcept(FE_INVALID | FE_DIVBYZERO);
  outcome.stack = measures_stack ? stack_used() : 0;
  if (input->mode != USUAL)
    set_mode(USUAL);
  if (input->has_gaps)
    close_gaps(input);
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
  if (compares_errno && outcome.error != wanted->error)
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
  const int64_t numbers[] = {outcome.returned, compares_errno ? outcome.error : 0, (int64_t)outcome.observed};
  uint64_t digest = absorb(absorb(1, numbers, sizeof numbers), outcome.results, sizeof outcome.results);
  for (int region = 0; region < REGIONS && outcome.returned != ABORTED; region++)
    digest = absorb(digest, slot(input, region), slot_bytes(input, region));
  return absorb(digest, outcome.message, strlen(outcome.message)) | 1u << 31;
}

static void compare(const Input *input, Kernel **kernels, int count) {
  run(kernels[0], input, true);
  // A kernel that makes a maths function fail keeps the NaN to itself, and one that is given NaNs makes no others.
  bool has_nans = false;
  for (int region = 0; region < REGIONS; region++)
    has_nans |= input->regions[region].fill >= TIED_FLOATS && input->regions[region].fill <= ZERO_DOUBLES;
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
    run(kernels[i], input, false);
    char text[3 * sizeof outcome.message];
    bool differed = differs(input, &wanted, text, sizeof text);
    int allocations = outcome.allocations > wanted.allocations ? outcome.allocations - wanted.allocations : 0;
    printf("%d %d %d %d %llu %d %llu %s%c", outcome.reordered, outcome.stack, outcome.held, allocations,
           (unsigned long long)outcome.work, outcome.traps & ~wanted.traps, differed ? digest(input) : 0,
           differed ? text : "same", i + 1 < count ? '\t' : '\n');
  }
}

int main(int argc, char **argv) {
  Kernel *kernels[8];
  int count = argc - 4;
  FILE *file = count >= 2 && count <= 8 ? fopen(argv[1], "rb") : NULL;
  if (!file || fseek(file, 0, SEEK_END))
    give_up("usage: driver INPUTS MEASURES_STACK COMPARES_ERRNO REFERENCE OTHER...");
  size_t bytes = (size_t)ftell(file);
  char *words = malloc(bytes + 1);
  if (!words || fseek(file, 0, SEEK_SET) || fread(words, 1, bytes, file) != bytes)
    give_up("cannot read the inputs");
  measures_stack = !strcmp(argv[2], "true");
  compares_errno = !strcmp(argv[3], "true");
  map_slots();
  make_patterns();
  catch_signals();
  int64_t found = -1;
  for (const Input *input = (const Input *)words; (const char *)input < words + bytes;
       input = (const Input *)(values(input) + input->value_count)) {
    for (int i = 0; i < count && found != input->kernel; i++)
      kernels[i] = find_kernel(argv[i + 4], input->kernel);
    found = input->kernel;
    compare(input, kernels, count);
  }
  return 0;
}
