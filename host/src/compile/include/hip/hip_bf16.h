// __hip_bfloat16 and __hip_bfloat162, for where ROCm's own header is not installed.
#pragma once
#pragma clang system_header

#include <hip/hip_runtime.h>

// The high half of a float, rounded to even. A NaN stays one.
__host__ __device__ inline unsigned short __hiprun_high_half(float value) {
  unsigned bits = __builtin_bit_cast(unsigned, value);
  return (unsigned short)(value != value ? bits >> 16 | 0x40 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

#define HIPRUN_NARROW __hip_bfloat16
#define HIPRUN_PAIR __hip_bfloat162
#define HIPRUN_NAME(head, tail) head##bfloat16##tail
#define HIPRUN_PAIR_NAME(head, tail) head##bfloat162##tail
#define HIPRUN_PACK(value) __hiprun_high_half(value)
#define HIPRUN_UNPACK(bits) __builtin_bit_cast(float, (unsigned)(bits) << 16)
#define HIPRUN_FMA(a, b, c) __builtin_fmaf(a, b, c)
#include <hiprun/narrow.h>

__host__ __device__ inline __hip_bfloat162 __bfloat162bfloat162(__hip_bfloat16 both) { return {both, both}; }
