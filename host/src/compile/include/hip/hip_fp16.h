// __half and __half2, for where ROCm's own header is not installed.
#pragma once
#pragma clang system_header

#include <hip/hip_runtime.h>

#define HIPRUN_NARROW __half
#define HIPRUN_PAIR __half2
#define HIPRUN_NAME(head, tail) head##half##tail
#define HIPRUN_PAIR_NAME(head, tail) head##half2##tail
#define HIPRUN_PACK(value) __builtin_bit_cast(unsigned short, (_Float16)(value))
#define HIPRUN_UNPACK(bits) (float)__builtin_bit_cast(_Float16, bits)
#ifdef __AMDGCN__
#define HIPRUN_FMA(a, b, c) (float)__builtin_fmaf16(a, b, c)
#else
#define HIPRUN_FMA(a, b, c) __hiprun_to_odd(__builtin_fma(a, b, c))
#endif
#include <hiprun/narrow.h>

typedef __half half;
typedef __half2 half2;
__host__ __device__ inline __half2 __half2half2(__half both) { return {both, both}; }
