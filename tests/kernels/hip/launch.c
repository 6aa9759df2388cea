// Launches an unedited code object as any HIP program would, so that AMD's runtime prints its output.
#include <hip/hip_runtime_api.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call) check(call, #call)

static void check(hipError_t status, const char *call) {
  if (status == hipSuccess) return;
  fprintf(stderr, "%s: %s\n", call, hipGetErrorName(status));
  exit(1);
}

// The runtime copies a packet whose format is no constant to 4 bytes past the end of a block from C++'s `new`, which
// spoils the heap. These take the place of `new` and `new[]`, and leave room for that.
void *_Znwm(size_t bytes) { return malloc(bytes + 8); }
void *_Znam(size_t bytes) { return _Znwm(bytes); }

static unsigned setting(const char *name, unsigned otherwise) {
  const char *text = getenv(name);
  return text ? strtoul(text, NULL, 10) : otherwise;
}

int main(int argc, char **argv) {
  unsigned g[3], b[3];
  if (argc != 5 || sscanf(argv[3], "%u,%u,%u", g, g + 1, g + 2) != 3 ||
      sscanf(argv[4], "%u,%u,%u", b, b + 1, b + 2) != 3) {
    fprintf(stderr, "usage: [SHARED=N] [STACK=N] [LAUNCHES=N] %s FILE KERNEL GX,GY,GZ BX,BY,BZ\n", argv[0]);
    return 2;
  }
  hipModule_t module;
  hipFunction_t kernel;
  // A module's own printf buffer is not a parameter, so the kernel has none.
  void *parameters[1] = {NULL};
  CHECK(hipInit(0));
  CHECK(hipDeviceSetLimit(hipLimitStackSize, setting("STACK", 16384)));
  CHECK(hipModuleLoad(&module, argv[1]));
  CHECK(hipModuleGetFunction(&kernel, module, argv[2]));
  for (unsigned left = setting("LAUNCHES", 1); left; left--) {
    CHECK(hipModuleLaunchKernel(kernel, g[0], g[1], g[2], b[0], b[1], b[2], setting("SHARED", 0), NULL, parameters, NULL));
    CHECK(hipDeviceSynchronize());
  }
  CHECK(hipModuleUnload(module));
}
