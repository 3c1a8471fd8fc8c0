// The functions that kernels call.

#include "driver.h"

void observe(uint64_t value) {
  note_held_stack();
  outcome.observed = outcome.observed * 1000003 + value + 1;
}

// Stands for the next level of a recursion, and says that there is none.
int descends(void) {
  note_held_stack();
  return 0;
}

void put(void *to, uint64_t value, int bytes) { memcpy(to, &value, (size_t)bytes); }

void put_real(void *to, double value) { memcpy(to, &value, sizeof value); }

uint64_t get(const void *from, int bytes) {
  uint64_t value = 0;
  memcpy(&value, from, (size_t)bytes);
  return value;
}

uint32_t reciprocal(uint32_t value) { return UINT32_MAX / value; }

uint32_t together(uint32_t value) { return value ^ value >> 1; }

double halved(double value) { return value / 2; }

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
