// Finds kernels that are linked into the driver.

#include "driver.h"

// The list is written for each batch, and ends with a null name.
extern const struct {
  const char *name;
  Kernel *kernel;
} linked_kernels[];

Kernel *find_kernel(const char *build, int64_t number) {
  char name[64];
  snprintf(name, sizeof name, "%s_nest%lld", build, (long long)number);
  for (size_t at = 0; linked_kernels[at].name; at++)
    if (!strcmp(linked_kernels[at].name, name))
      return linked_kernels[at].kernel;
  give_up("a kernel is missing");
}

// The variable of the GNU C library. Through <errno.h>, the driver would link in `__errno_location`, which a program
// need not have.
extern _Thread_local int errno;

int *error_code(void) { return &errno; }
