// HIP's host interface for C++: the C functions, and the overloads and macros around them.
#pragma once
#pragma clang system_header

#include <hiprun/host_types.h>

#include <hiprun/host_calls.h>

#define __HIP_PLATFORM_AMD__
#define HIP_VERSION_MAJOR 6
#define HIP_VERSION_MINOR 3
#define HIP_VERSION_PATCH 0
#define HIP_VERSION (HIP_VERSION_MAJOR * 10000000 + HIP_VERSION_MINOR * 100000 + HIP_VERSION_PATCH)

// The layout of the properties changed in HIP 6, and the plain names are the old functions'.
#define hipGetDeviceProperties hipGetDevicePropertiesR0600
#define hipChooseDevice hipChooseDeviceR0600

#define HIP_SYMBOL(variable) variable
#define HIP_KERNEL_NAME(...) __VA_ARGS__
#define HIPRUN_LAUNCH(kernel, grid, block, shared, stream, ...) \
  do kernel<<<(grid), (block), (shared), (stream)>>>(__VA_ARGS__); while (0)
#define hipLaunchKernelGGL(kernel, ...) HIPRUN_LAUNCH((kernel), __VA_ARGS__)

inline hipExtent make_hipExtent(size_t width, size_t height, size_t depth) { return {width, height, depth}; }
inline hipPos make_hipPos(size_t x, size_t y, size_t z) { return {x, y, z}; }
inline hipPitchedPtr make_hipPitchedPtr(void *start, size_t pitch, size_t width, size_t height) {
  return {start, pitch, width, height};
}

// These have no line of their own, so that a report names the program's call.
#define HIPRUN_OVERLOAD inline __attribute__((always_inline, nodebug)) hipError_t

// ---- A pointer of any type ----

template <class T> HIPRUN_OVERLOAD hipMalloc(T **to, size_t bytes) { return hipMalloc((void **)to, bytes); }
template <class T> HIPRUN_OVERLOAD hipMallocHost(T **to, size_t bytes) { return hipMallocHost((void **)to, bytes); }
template <class T> HIPRUN_OVERLOAD hipMallocPitch(T **to, size_t *pitch, size_t width, size_t height) {
  return hipMallocPitch((void **)to, pitch, width, height);
}
template <class T> HIPRUN_OVERLOAD hipHostMalloc(T **to, size_t bytes, unsigned flags = 0) {
  return hipHostMalloc((void **)to, bytes, flags);
}
template <class T> HIPRUN_OVERLOAD hipHostAlloc(T **to, size_t bytes, unsigned flags = 0) {
  return hipHostAlloc((void **)to, bytes, flags);
}
template <class T> HIPRUN_OVERLOAD hipMallocManaged(T **to, size_t bytes, unsigned flags = hipMemAttachGlobal) {
  return hipMallocManaged((void **)to, bytes, flags);
}
template <class T> HIPRUN_OVERLOAD hipMallocAsync(T **to, size_t bytes, hipStream_t stream) {
  return hipMallocAsync((void **)to, bytes, stream);
}
template <class T> HIPRUN_OVERLOAD hipMallocFromPoolAsync(T **to, size_t bytes, hipMemPool_t pool, hipStream_t stream) {
  return hipMallocFromPoolAsync((void **)to, bytes, pool, stream);
}
template <class T> HIPRUN_OVERLOAD hipMallocAsync(T **to, size_t bytes, hipMemPool_t pool, hipStream_t stream) {
  return hipMallocFromPoolAsync((void **)to, bytes, pool, stream);
}
template <class T> HIPRUN_OVERLOAD hipHostGetDevicePointer(T **on_device, void *address, unsigned flags) {
  return hipHostGetDevicePointer((void **)on_device, address, flags);
}

// ---- A variable in place of its address ----

template <class T> HIPRUN_OVERLOAD hipGetSymbolAddress(void **address, const T &symbol) {
  return hipGetSymbolAddress(address, (const void *)&symbol);
}
template <class T> HIPRUN_OVERLOAD hipGetSymbolSize(size_t *bytes, const T &symbol) {
  return hipGetSymbolSize(bytes, (const void *)&symbol);
}
template <class T>
HIPRUN_OVERLOAD hipMemcpyToSymbol(const T &symbol, const void *from, size_t bytes, size_t offset = 0,
                                  hipMemcpyKind kind = hipMemcpyHostToDevice) {
  return hipMemcpyToSymbol((const void *)&symbol, from, bytes, offset, kind);
}
template <class T>
HIPRUN_OVERLOAD hipMemcpyFromSymbol(void *to, const T &symbol, size_t bytes, size_t offset = 0,
                                    hipMemcpyKind kind = hipMemcpyDeviceToHost) {
  return hipMemcpyFromSymbol(to, (const void *)&symbol, bytes, offset, kind);
}
template <class T>
HIPRUN_OVERLOAD hipMemcpyToSymbolAsync(const T &symbol, const void *from, size_t bytes, size_t offset = 0,
                                       hipMemcpyKind kind = hipMemcpyHostToDevice, hipStream_t stream = 0) {
  return hipMemcpyToSymbolAsync((const void *)&symbol, from, bytes, offset, kind, stream);
}
template <class T>
HIPRUN_OVERLOAD hipMemcpyFromSymbolAsync(void *to, const T &symbol, size_t bytes, size_t offset = 0,
                                         hipMemcpyKind kind = hipMemcpyDeviceToHost, hipStream_t stream = 0) {
  return hipMemcpyFromSymbolAsync(to, (const void *)&symbol, bytes, offset, kind, stream);
}

// ---- A kernel in place of its address ----

#define HIPRUN_FOR_KERNEL template <class... Parameters> HIPRUN_OVERLOAD
#define HIPRUN_KERNEL void (*kernel)(Parameters...)

HIPRUN_FOR_KERNEL hipLaunchKernel(HIPRUN_KERNEL, dim3 grid, dim3 block, void **arguments, size_t shared = 0,
                                  hipStream_t stream = 0) {
  return hipLaunchKernel((const void *)kernel, grid, block, arguments, shared, stream);
}
HIPRUN_FOR_KERNEL hipLaunchCooperativeKernel(HIPRUN_KERNEL, dim3 grid, dim3 block, void **arguments, unsigned shared,
                                             hipStream_t stream) {
  return hipLaunchCooperativeKernel((const void *)kernel, grid, block, arguments, shared, stream);
}
HIPRUN_FOR_KERNEL hipFuncGetAttributes(hipFuncAttributes *attributes, HIPRUN_KERNEL) {
  return hipFuncGetAttributes(attributes, (const void *)kernel);
}
HIPRUN_FOR_KERNEL hipFuncSetAttribute(HIPRUN_KERNEL, hipFuncAttribute attribute, int value) {
  return hipFuncSetAttribute((const void *)kernel, attribute, value);
}
HIPRUN_FOR_KERNEL hipFuncSetCacheConfig(HIPRUN_KERNEL, hipFuncCache_t config) {
  return hipFuncSetCacheConfig((const void *)kernel, config);
}
HIPRUN_FOR_KERNEL hipOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, HIPRUN_KERNEL, int threads, size_t shared) {
  return hipOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void *)kernel, threads, shared);
}
HIPRUN_FOR_KERNEL hipOccupancyMaxPotentialBlockSize(int *grid, int *block, HIPRUN_KERNEL, size_t shared = 0, int limit = 0) {
  return hipOccupancyMaxPotentialBlockSize(grid, block, (const void *)kernel, shared, limit);
}

// ---- Arguments that may be left out ----

HIPRUN_OVERLOAD hipEventCreate(hipEvent_t *event, unsigned flags) { return hipEventCreateWithFlags(event, flags); }
HIPRUN_OVERLOAD hipGraphInstantiate(hipGraphExec_t *ready, hipGraph_t graph, unsigned long long flags = 0) {
  return hipGraphInstantiateWithFlags(ready, graph, flags);
}
HIPRUN_OVERLOAD hipLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                           unsigned shared = 0) {
  return hipLaunchCooperativeKernel(kernel, grid, block, arguments, shared, 0);
}
