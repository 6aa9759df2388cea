// What kernels expect of <hip/hip_runtime.h>, and some releases of ROCm's leave out.
#pragma once
#pragma clang system_header

#include <hip/hip_runtime.h>
#include <assert.h>
#include <float.h>
#include <limits.h>
#include <limits>
