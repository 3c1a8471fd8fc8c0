// Finds kernels in shared libraries, one for each build.

#include "driver.h"

#include <dlfcn.h>
#include <errno.h>

Kernel *find_kernel(const char *build, int64_t number) {
  char path[64], name[32];
  snprintf(path, sizeof path, "./%s.so", build);
  snprintf(name, sizeof name, "nest%lld", (long long)number);
  void *library = dlopen(path, RTLD_NOW);
  Kernel *kernel = library ? (Kernel *)dlsym(library, name) : NULL;
  if (!kernel)
    give_up(dlerror());
  return kernel;
}

int *error_code(void) { return &errno; }

#ifdef _OPENMP
// The library starts here, and not in the first kernel that uses it, whose `errno` it would change.
__attribute__((constructor)) static void start_openmp(void) {
#pragma omp parallel num_threads(1)
  running = 0;
}
#endif
