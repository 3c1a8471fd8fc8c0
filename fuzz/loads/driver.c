// Compares the two builds of each kernel on random inputs. The one argument is the seed.
//
// Prints a paragraph that starts with `nest NUMBER:` for each kernel that fails, and then a line of counts.

#include <setjmp.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <unistd.h>

#include "driver.h"

enum { INPUTS_PER_KERNEL = 250, FUEL = 3000, TIME_LIMIT_MICROSECONDS = 300000 };

typedef enum { RETURNED, STOPPED, INVALID, FAULTED, HUNG } Ending;

typedef struct {
  Ending ending;
  // The result, or the number of the exit.
  Data value;
  void *fault;
} Outcome;

typedef enum { AGREED, FAILED, UNUSABLE } Verdict;

extern const Kernel reference_kernels[], optimized_kernels[];

static sigjmp_buf escape;
static Outcome outcome;
static bool tracing, took_copy;
static long fuel, runs, runs_in_copy;

static _Noreturn void end_run(Outcome ended) {
  outcome = ended;
  siglongjmp(escape, 1);
}

void stop(long exit) { end_run((Outcome){STOPPED, exit}); }

void spend_fuel(void) {
  if (tracing && --fuel < 0)
    end_run((Outcome){INVALID});
}

// Where overflow is undefined, small operands keep the kernels clear of it.
Int require_small(Int value) {
#ifndef WRAPPING
  if (value > 1000 || value < -1000)
    end_run((Outcome){INVALID});
#endif
  return value;
}

void *touch(void *address, int size) {
  if (tracing && !record_access(address, size))
    end_run((Outcome){INVALID});
  return address;
}

// The plugin's `trace` option calls this in place of the C library's, which stdio still uses.
ssize_t write(int descriptor, const void *text, size_t size) {
  static const char ending[] = "reordered\n";
  size_t length = sizeof ending - 1;
  took_copy |= size >= length && !memcmp((const char *)text + size - length, ending, length);
  return size;
}

static void on_signal(int signal, siginfo_t *details, void *context) {
  end_run(signal == SIGVTALRM ? (Outcome){HUNG} : (Outcome){FAULTED, .fault = details->si_addr});
}

static void catch_signals(void) {
  // With SA_NODEFER a jump out of the handler need not restore the mask, which saves a system call in every run.
  struct sigaction action = {.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO | SA_NODEFER};
  const int signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGVTALRM};
  for (size_t index = 0; index < sizeof signals / sizeof *signals; index++)
    sigaction(signals[index], &action, NULL);
}

// The timer counts processor time, so a busy machine does not look like a hang.
static void restart_timer(void) {
  setitimer(ITIMER_VIRTUAL, &(struct itimerval){.it_value.tv_usec = TIME_LIMIT_MICROSECONDS}, NULL);
}

static void *argument(Object object) { return address_of(input.arguments[object]); }

static Outcome run(Function *function) {
  if (sigsetjmp(escape, 0))
    return outcome;
  const Int *scalars = input.scalars;
  Data result = function(scalars[N], scalars[M], scalars[L], scalars[WIDTH], scalars[LIMIT], scalars[VALUE], input.bias,
                         argument(A), argument(B), argument(C), argument(SIZE0), argument(SIZE1), argument(LIMIT0),
                         argument(LIMIT1), argument(FLAG0), argument(FLAG1), argument(SHIFT), argument(STRIDE),
                         argument(INDICES), argument(LIMITS), argument(FLAGS), argument(OUT0), argument(OUT1),
                         argument(ROWS0), argument(ROWS1), argument(VECTORS), argument(MATRIX), argument(SIZE_REF),
                         argument(ROW_OUT), argument(SPARE), argument(CELLS), argument(BIASED));
  return (Outcome){RETURNED, result};
}

static bool is_normal(Outcome ended) { return ended.ending == RETURNED || ended.ending == STOPPED; }

// Learns what the reference touches. Returns false if the input is not valid for it.
static bool trace(Function *reference) {
  lay_out_for_tracing();
  fuel = FUEL;
  tracing = true;
  Outcome ended = run(reference);
  tracing = false;
  return is_normal(ended);
}

static void print_outcome(const char *build, Outcome ended) {
  Place place;
  printf("  %s ", build);
  if (is_normal(ended))
    printf(ended.ending == RETURNED ? "returned %lu" : "called stop(%lu)", (unsigned long)ended.value);
  else if (ended.ending == HUNG)
    printf("did not finish");
  else if (find_place(ended.fault, &place)) {
    printf("faulted at ");
    print_place(place);
  } else
    printf("faulted outside all objects");
  printf("\n");
}

static void print_failure(unsigned number, Outcome expected, Outcome actual) {
  Place place;
  printf("nest %u: the builds differ\n", number);
  print_outcome("the reference", expected);
  print_outcome(took_copy ? "the reordered copy" : "the optimized build", actual);
  if (is_normal(actual) && find_difference(&place)) {
    printf("  memory differs at ");
    print_place(place);
    printf("\n");
  }
  print_input();
  printf("\n");
}

static Verdict compare(int index, Placement placement) {
  lay_out_touched(placement);
  Outcome expected = run(reference_kernels[index].function);
  // The reference ran well before the objects moved, so it must depend on their addresses.
  if (!is_normal(expected))
    return UNUSABLE;
  remember_memory();

  lay_out_touched(placement);
  took_copy = false;
  Outcome actual = run(optimized_kernels[index].function);
  runs++;
  runs_in_copy += took_copy;
  Place place;
  if (actual.ending == expected.ending && actual.value == expected.value && !find_difference(&place))
    return AGREED;
  print_failure(reference_kernels[index].number, expected, actual);
  return FAILED;
}

static Verdict try_input(int index, uint64_t seed) {
  Function *reference = reference_kernels[index].function;
  restart_timer();
  draw_input(seed);
  if (!trace(reference) || (aim_store_at_control() && !trace(reference)))
    return UNUSABLE;
  Verdict verdict = compare(index, AT_PAGE_END);
  return verdict == AGREED ? compare(index, AT_PAGE_START) : verdict;
}

// The inputs depend on the kernel's number and not on its position, so that it fails alone as it did in its batch.
static void test_kernel(int index, uint64_t seed) {
  uint64_t first = ((seed << 32) + reference_kernels[index].number) * INPUTS_PER_KERNEL;
  for (int trial = 0; trial < INPUTS_PER_KERNEL; trial++)
    if (try_input(index, first + trial) == FAILED)
      return;
}

int main(int argc, char **argv) {
  if (argc != 2) {
    fprintf(stderr, "usage: %s SEED\n", argv[0]);
    return 2;
  }
  map_objects();
  fill_background();
  catch_signals();
  long nests_in_copy = 0;
  for (int index = 0; reference_kernels[index].function; index++) {
    long before = runs_in_copy;
    test_kernel(index, strtoull(argv[1], NULL, 10));
    nests_in_copy += runs_in_copy > before;
  }
  printf("%ld %ld %ld\n", nests_in_copy, runs, runs_in_copy);
}
