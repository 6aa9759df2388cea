// Stands in front of libamdhip64 6.3.3, and answers as the release in SHIM_RELEASE does according to its source.
// As release 7, it makes SHIM_ERROR the lasting error of a launch, and a memory fault does not abort.
#include <dlfcn.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <unistd.h>

enum { INVALID_VALUE = 1, NOT_READY = 600, STACK_LIMIT = 0, HOST_ATOMICS = 15 };

static atomic_int has_launched, has_faulted;
static size_t stack = 1024;

#define REAL(name) ((__typeof__(&name))dlsym(dlopen(getenv("SHIM_REAL"), RTLD_NOW), #name))

static int setting(const char *name) { return getenv(name) ? atoi(getenv(name)) : 0; }
static int release(void) { return setting("SHIM_RELEASE"); }

int hipRuntimeGetVersion(int *version) {
  *version = release() / 10 * 10000000 + release() % 10 * 100000;
  return 0;
}

int hipDeviceGetAttribute(int *value, int attribute, int device) {
  if (release() < 60 && attribute == HOST_ATOMICS) return INVALID_VALUE;
  return REAL(hipDeviceGetAttribute)(value, attribute, device);
}

// SHIM_STACK is the family's bound. The size is rounded up after this check, and checked again at the launch.
int hipDeviceSetLimit(int limit, size_t value) {
  if (release() < 64 || limit != STACK_LIMIT) return REAL(hipDeviceSetLimit)(limit, value);
  if (value > setting("SHIM_STACK")) return INVALID_VALUE;
  stack = (value + 15) / 16 * 16;
  return REAL(hipDeviceSetLimit)(limit, value < 16384 ? value : 16384);
}

int hipDeviceGetLimit(size_t *value, int limit) {
  if (release() < 64 || limit != STACK_LIMIT) return REAL(hipDeviceGetLimit)(value, limit);
  *value = stack;
  return 0;
}

static int note_fault(const void *event, void *data) {
  has_faulted = 1;
  return 0;
}

int hipStreamQuery(void *stream);

int hipStreamSynchronize(void *stream) {
  if (!has_launched || !setting("SHIM_ERROR")) return REAL(hipStreamSynchronize)(stream);
  while (!has_faulted && hipStreamQuery(stream) == NOT_READY) usleep(1000);
  usleep(50000);
  return setting("SHIM_ERROR");
}

int hipModuleLaunchKernel(void *function, unsigned x, unsigned y, unsigned z, unsigned a, unsigned b, unsigned c,
                          unsigned shared, void *stream, void **parameters, void **extra) {
  if (release() >= 64 && stack > setting("SHIM_STACK")) return INVALID_VALUE;
  if (release() >= 70) {
    int (*listen)(__typeof__(&note_fault), void *) = dlsym(RTLD_DEFAULT, "hsa_amd_register_system_event_handler");
    listen(note_fault, 0);
  }
  has_launched = 1;
  return REAL(hipModuleLaunchKernel)(function, x, y, z, a, b, c, shared, stream, parameters, extra);
}
