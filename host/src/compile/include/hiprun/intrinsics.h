// Integer intrinsics, further atomics, clocks and the old names of the coordinates.
#pragma once
#pragma clang system_header

#define __noinline__ __attribute__((noinline))
#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];
#define hipThreadIdx_x (threadIdx.x)
#define hipThreadIdx_y (threadIdx.y)
#define hipThreadIdx_z (threadIdx.z)
#define hipBlockIdx_x (blockIdx.x)
#define hipBlockIdx_y (blockIdx.y)
#define hipBlockIdx_z (blockIdx.z)
#define hipBlockDim_x (blockDim.x)
#define hipBlockDim_y (blockDim.y)
#define hipBlockDim_z (blockDim.z)
#define hipGridDim_x (gridDim.x)
#define hipGridDim_y (gridDim.y)
#define hipGridDim_z (gridDim.z)

HIPRUN_INLINE int __clzll(long long bits) { return bits ? __builtin_clzll((unsigned long long)bits) : 64; }
HIPRUN_INLINE int __ffsll(long long bits) { return __builtin_ffsll(bits); }
HIPRUN_INLINE unsigned __brev(unsigned bits) { return __builtin_bitreverse32(bits); }
HIPRUN_INLINE unsigned long long __brevll(unsigned long long bits) { return __builtin_bitreverse64(bits); }
HIPRUN_INLINE int __mul24(int a, int b) { return (int)((unsigned)(a << 8 >> 8) * (unsigned)(b << 8 >> 8)); }
HIPRUN_INLINE int __umul24(unsigned a, unsigned b) { return (int)((a & 0xffffff) * (b & 0xffffff)); }
HIPRUN_INLINE int __mulhi(int a, int b) { return (int)((long long)a * b >> 32); }
HIPRUN_INLINE unsigned __umulhi(unsigned a, unsigned b) { return (unsigned)((unsigned long long)a * b >> 32); }
HIPRUN_INLINE long long __mul64hi(long long a, long long b) { return (long long)((__int128)a * b >> 64); }
HIPRUN_INLINE unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return (unsigned long long)((unsigned __int128)a * b >> 64);
}
HIPRUN_INLINE int __hadd(int a, int b) { return (int)(((long long)a + b) >> 1); }
HIPRUN_INLINE int __rhadd(int a, int b) { return (int)(((long long)a + b + 1) >> 1); }
HIPRUN_INLINE unsigned __uhadd(unsigned a, unsigned b) { return (unsigned)(((unsigned long long)a + b) >> 1); }
HIPRUN_INLINE unsigned __urhadd(unsigned a, unsigned b) { return (unsigned)(((unsigned long long)a + b + 1) >> 1); }
HIPRUN_INLINE unsigned __sad(int a, int b, unsigned sum) { return sum + (a > b ? (unsigned)a - b : (unsigned)b - a); }
HIPRUN_INLINE unsigned __usad(unsigned a, unsigned b, unsigned sum) { return sum + (a > b ? a - b : b - a); }

HIPRUN_INLINE unsigned long long __hiprun_join(unsigned low, unsigned high) { return (unsigned long long)high << 32 | low; }
HIPRUN_INLINE unsigned __byte_perm(unsigned low, unsigned high, unsigned selectors) {
  unsigned result = 0;
  for (int i = 0; i < 4; i++) result |= (unsigned)(__hiprun_join(low, high) >> 8 * (selectors >> 4 * i & 7) & 0xff) << 8 * i;
  return result;
}
HIPRUN_INLINE unsigned __funnelshift_lc(unsigned low, unsigned high, unsigned by) {
  return (unsigned)(__hiprun_join(low, high) << (by < 32 ? by : 32) >> 32);
}
HIPRUN_INLINE unsigned __funnelshift_rc(unsigned low, unsigned high, unsigned by) {
  return (unsigned)(__hiprun_join(low, high) >> (by < 32 ? by : 32));
}
HIPRUN_INLINE unsigned __funnelshift_l(unsigned low, unsigned high, unsigned by) { return __funnelshift_lc(low, high, by & 31); }
HIPRUN_INLINE unsigned __funnelshift_r(unsigned low, unsigned high, unsigned by) { return __funnelshift_rc(low, high, by & 31); }
HIPRUN_INLINE unsigned __bitextract_u32(unsigned bits, unsigned start, unsigned count) {
  return bits >> (start & 31) & ((1u << (count & 31)) - 1);
}

template <class T> HIPRUN_INLINE T __ldg(const T *address) { return *address; }
HIPRUN_INLINE void *memcpy(void *to, const void *from, size_t bytes) { return __builtin_memcpy(to, from, bytes); }
HIPRUN_INLINE void *memset(void *to, int byte, size_t bytes) { return __builtin_memset(to, byte, bytes); }

HIPRUN_INLINE long long clock64() { return (long long)__builtin_readcyclecounter(); }
HIPRUN_INLINE long long clock() { return clock64(); }
#if __has_builtin(__builtin_readsteadycounter)
HIPRUN_INLINE long long wall_clock64() { return (long long)__builtin_readsteadycounter(); }
#endif

// Each atomic again at another scope. CUDA has `_block`, and the device's scope covers that.
#define HIPRUN_SCOPED(name, operation)                                                                  \
  template <class T> HIPRUN_INLINE T name##_system(T *address, typename __hiprun_same<T>::type value) { \
    return __hip_atomic_##operation(address, value, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_SYSTEM);       \
  }                                                                                                     \
  template <class T> HIPRUN_INLINE T name##_block(T *address, typename __hiprun_same<T>::type value) {  \
    return name(address, value);                                                                        \
  }
HIPRUN_SCOPED(atomicAdd, fetch_add)
HIPRUN_SCOPED(atomicSub, fetch_sub)
HIPRUN_SCOPED(atomicMin, fetch_min)
HIPRUN_SCOPED(atomicMax, fetch_max)
HIPRUN_SCOPED(atomicAnd, fetch_and)
HIPRUN_SCOPED(atomicOr, fetch_or)
HIPRUN_SCOPED(atomicXor, fetch_xor)
HIPRUN_SCOPED(atomicExch, exchange)
template <class T>
HIPRUN_INLINE T atomicCAS_system(T *address, typename __hiprun_same<T>::type expected, typename __hiprun_same<T>::type value) {
  __hip_atomic_compare_exchange_strong(address, &expected, value, __ATOMIC_RELAXED, __ATOMIC_RELAXED,
                                       __HIP_MEMORY_SCOPE_SYSTEM);
  return expected;
}

// These differ only in the instruction that a GPU may use.
#define HIPRUN_ALIAS(alias, name)                                                               \
  template <class T> HIPRUN_INLINE T alias(T *address, typename __hiprun_same<T>::type value) { \
    return name(address, value);                                                                \
  }
HIPRUN_ALIAS(unsafeAtomicAdd, atomicAdd) HIPRUN_ALIAS(safeAtomicAdd, atomicAdd) HIPRUN_ALIAS(atomicAddNoRet, atomicAdd)
HIPRUN_ALIAS(unsafeAtomicMin, atomicMin) HIPRUN_ALIAS(safeAtomicMin, atomicMin)
HIPRUN_ALIAS(unsafeAtomicMax, atomicMax) HIPRUN_ALIAS(safeAtomicMax, atomicMax)
