// CUDA's names for what HIP has, so that a .cu file compiles as it is.
#pragma once
#pragma clang system_header

#include <hip/hip_runtime.h>
// `#define cudaX hipX` for each name of the host interface, and `cudaDevAttrX` for each attribute.
#include <hiprun/cuda_names.h>

#define cudaDeviceProp hipDeviceProp_t
#define cudaError hipError_t
#define cudaThreadSynchronize hipDeviceSynchronize
#define cudaThreadExit hipDeviceReset
#define cudaDeviceAttr hipDeviceAttribute_t
#define cudaLimit hipLimit_t
#define cudaFuncCache hipFuncCache_t
#define cudaPointerAttributes hipPointerAttribute_t
#define cudaErrorLaunchTimeout hipErrorLaunchTimeOut
#define cudaDevAttrMultiProcessorCount hipDeviceAttributeMultiprocessorCount
#define cudaDevAttrMaxSharedMemoryPerBlockOptin hipDeviceAttributeSharedMemPerBlockOptin
#define cudaDevAttrGlobalMemoryBusWidth hipDeviceAttributeMemoryBusWidth
#define make_cudaExtent make_hipExtent
#define make_cudaPos make_hipPos
#define make_cudaPitchedPtr make_hipPitchedPtr
#undef cudaHostAlloc
#define cudaHostAlloc hipHostMalloc
#undef cudaMallocHost
#define cudaMallocHost hipHostMalloc
#undef cudaFreeHost
#define cudaFreeHost hipHostFree

#define CUDART_CB
#define CUDARTAPI
#define CUDART_INF_F __builtin_inff()
#define CUDART_INF __builtin_inf()
#define CUDART_NAN_F __builtin_nanf("")
#define CUDART_PI_F 3.14159265358979323846f
#define CUDART_PI 3.14159265358979323846
#define __nv_bfloat16 __hip_bfloat16
#define __nv_bfloat162 __hip_bfloat162
#define nv_bfloat16 __hip_bfloat16
#define nv_bfloat162 __hip_bfloat162
#define __trap __builtin_trap
#define __grid_constant__
