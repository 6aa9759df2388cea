// What <hip/hip_runtime.h> gives, for compiling without ROCm.
//
// The maths functions, `min` and `max` are clang's own wrappers, which ROCm's headers use too, so
// overloads resolve the same with and without ROCm.
#pragma once
#pragma clang system_header

#if defined(HIPRUN_BASICS) || defined(HIPRUN_ALLOCATOR_ONLY)
#include <hiprun.h>
#else

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __managed__ __attribute__((managed))
#define HIPRUN_HAS_HOST_INTERFACE

#include <hiprun/heap.h>

// The order is clang's: the host's declarations come before the device's overloads.
#include <cmath>
#include <cstdlib>
#include <limits.h>
#include <stdint.h>
#include <stdlib.h>

#include <__clang_hip_libdevice_declares.h>
#include <__clang_hip_math.h>
#include <__clang_hip_stdlib.h>
#include <__clang_cuda_math_forward_declares.h>
#include <__clang_hip_cmath.h>
#include <__clang_cuda_complex_builtins.h>

#include <assert.h>
#include <float.h>
#include <hiprun.h>

#include <hiprun/conversions.h>
#include <hiprun/grid.h>
#include <hiprun/intrinsics.h>
#include <hiprun/vectors.h>
#include <hiprun/waves.h>
#ifndef HIPRUN_DEVICE_LIBRARIES
#include <hiprun/maths.h>
#endif

#include <hiprun/host.h>

#include <stdio.h>
#include <string.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <type_traits>

#endif
