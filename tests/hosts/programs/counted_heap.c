// For `--wrap=malloc,--wrap=free`: counts what the program takes, and gives it nothing if `NO_HEAP` is set.
#include <errno.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

void *__real_malloc(size_t);
void __real_free(void *);

static size_t requests, held, most;

void *__wrap_malloc(size_t bytes) {
  requests++;
  if (getenv("NO_HEAP")) {
    errno = ENOMEM;
    return NULL;
  }
  void *memory = __real_malloc(bytes);
  held += malloc_usable_size(memory);
  most = held > most ? held : most;
  return memory;
}

void __wrap_free(void *memory) {
  held -= malloc_usable_size(memory);
  __real_free(memory);
}

__attribute__((destructor)) static void report(void) { fprintf(stderr, "%zu %zu %zu\n", requests, most, held); }
