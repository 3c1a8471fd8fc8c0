// Stands between the kernels and the C library, through the linker's option `--wrap`.

#include "driver.h"

#include <unistd.h>

#define COUNTED(type, name, parameters, ...)                                                                           \
  type __real_##name parameters;                                                                                       \
  type __wrap_##name parameters {                                                                                      \
    outcome.allocations += running;                                                                                    \
    return __real_##name(__VA_ARGS__);                                                                                 \
  }

COUNTED(void *, malloc, (size_t bytes), bytes)
COUNTED(void *, calloc, (size_t count, size_t bytes), count, bytes)
COUNTED(void *, realloc, (void *block, size_t bytes), block, bytes)
COUNTED(void *, aligned_alloc, (size_t alignment, size_t bytes), alignment, bytes)
COUNTED(int, posix_memalign, (void **block, size_t alignment, size_t bytes), block, alignment, bytes)
COUNTED(void *, mmap, (void *at, size_t bytes, int access, int flags, int file, off_t offset), at, bytes, access, flags,
        file, offset)

void __real_free(void *block);

void __wrap_free(void *block) {
  outcome.allocations += running;
  __real_free(block);
}

// A Rust panic ends here under `panic=abort`.
_Noreturn void __wrap_abort(void) {
  if (!running)
    _exit(3);
  outcome.returned = ABORTED;
  siglongjmp(escape, 1);
}

ssize_t __real_write(int file, const void *text, size_t length);

// Reads what the `trace` option writes.
ssize_t __wrap_write(int file, const void *text, size_t length) {
  if (!running || file != STDERR_FILENO)
    return __real_write(file, text, length);
  outcome.reordered += memmem(text, length, "reordered", strlen("reordered")) != NULL;
  return (ssize_t)length;
}
