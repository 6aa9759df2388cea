// The functions of AMD's library that miss OpenCL's bounds by themselves. The test retargets their IR to the host.
#include <hip/hip_runtime.h>

#define EXPORT(name)                                                                         \
  extern "C" __device__ __attribute__((used)) float amd_##name##f(float x) { return name##f(x); } \
  extern "C" __device__ __attribute__((used)) double amd_##name(double x) { return name(x); }

EXPORT(expm1) EXPORT(log1p) EXPORT(tgamma)
