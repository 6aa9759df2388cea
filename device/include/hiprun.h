// hiprun.h: buffered printf for AMDGPU kernels. Compile HIP with -mprintf-kind=buffered.
//
// Everywhere it defines __printf_alloc, which reserves once per wave and counts what it drops.
// In HIP without ROCm's headers (-nogpuinc) it also gives the basics of the language. Define
// HIPRUN_ALLOCATOR_ONLY to leave those out.
//
// SPDX-License-Identifier: MIT OR Apache-2.0
#ifndef HIPRUN_H
#define HIPRUN_H
#pragma clang system_header

#ifdef __HIP__
#define HIPRUN_DEVICE __attribute__((device))
#else
#define HIPRUN_DEVICE
#endif
#define HIPRUN_INLINE HIPRUN_DEVICE static inline __attribute__((always_inline, unused))

#if defined(__OPENCL_C_VERSION__) || defined(__OPENCL_CPP_VERSION__)
#define HIPRUN_GLOBAL __global
#define HIPRUN_CONSTANT __constant
#else
#define HIPRUN_GLOBAL __attribute__((address_space(1)))
#define HIPRUN_CONSTANT __attribute__((address_space(4)))
#endif

// __HIP_MEMORY_SCOPE_AGENT, which only HIP defines.
#define HIPRUN_AGENT 4

// ---- The allocator ----
//
// The buffer is {u32 used, u32 size, packets..., u32 lost packets, u32 lost words}, with the two
// counters at offset `size`. AMD's runtime allocates those last 8 bytes and never looks at them.

#ifdef __AMDGCN__
#ifdef __cplusplus
extern "C" {
#define HIPRUN_ONE_PER_PROGRAM inline
#else
#define HIPRUN_ONE_PER_PROGRAM static
#endif

// Tells the host that counters of zero mean that nothing was lost.
#ifdef __OPENCL_C_VERSION__
__constant
#endif
HIPRUN_DEVICE __attribute__((used, weak, visibility("protected"))) unsigned __hiprun_counts_losses = 1;

// The printf buffer is hidden argument 72 from code object v5 on, and 24 before. No macro gives the
// version, but only v5 has the block size at 12. The first comparison lets the optimiser see that.
HIPRUN_INLINE HIPRUN_GLOBAL unsigned *__hiprun_buffer(void) {
  const HIPRUN_CONSTANT char *hidden = (const HIPRUN_CONSTANT char *)__builtin_amdgcn_implicitarg_ptr();
  unsigned short block = *(const HIPRUN_CONSTANT unsigned short *)(hidden + 12);
  int offset = block == __builtin_amdgcn_workgroup_size_x() || block != 0 ? 72 : 24;
  return *(HIPRUN_GLOBAL unsigned *const HIPRUN_CONSTANT *)(hidden + offset);
}

// How many lanes of `mask` come before this one.
HIPRUN_INLINE unsigned __hiprun_rank(__UINT64_TYPE__ mask) {
  return __builtin_amdgcn_mbcnt_hi((unsigned)(mask >> 32), __builtin_amdgcn_mbcnt_lo((unsigned)mask, 0));
}

HIPRUN_INLINE unsigned __hiprun_first(unsigned value) { return (unsigned)__builtin_amdgcn_readfirstlane((int)value); }

// Sums `value` over the active lanes, and in `before` over those that come before this one. It goes bit by bit,
// since ballots skip inactive lanes by themselves, which shuffles do not.
HIPRUN_INLINE __UINT64_TYPE__ __hiprun_wave_sum(unsigned value, __UINT64_TYPE__ *before) {
  __UINT64_TYPE__ total = *before = 0;
  for (unsigned bit = 0; __builtin_amdgcn_ballot_w64(value != 0); bit++, value >>= 1) {
    __UINT64_TYPE__ set = __builtin_amdgcn_ballot_w64((value & 1) != 0);
    *before += (__UINT64_TYPE__)__hiprun_rank(set) << bit;
    total += (__UINT64_TYPE__)__builtin_popcountl(set) << bit;
  }
  return total;
}

// The same in a few instructions for the usual sizes, and for others more than any buffer holds.
HIPRUN_INLINE unsigned __hiprun_quick_sum(unsigned value, __UINT64_TYPE__ active, unsigned *before) {
  const unsigned large = 1u << 24, too_much = ~0u - 8;
  unsigned first = __hiprun_first(value);
  unsigned rank = __hiprun_rank(active);
  unsigned lanes = (unsigned)__builtin_popcountl(active);
  if (!__builtin_amdgcn_ballot_w64(value != first)) {
    *before = first * rank;
    return first < large ? first * lanes : too_much;
  }
#ifdef __GFX9__
  // With all 64 lanes active, DPP shifts sum each row of 16, and two broadcasts carry the rows' sums on.
  if (__builtin_expect(__builtin_amdgcn_ballot_w64(value < large) == ~0ull, 1)) {
    int sum = (int)value;
    sum += __builtin_amdgcn_update_dpp(0, sum, 0x111, 0xf, 0xf, 0); // row_shr:1
    sum += __builtin_amdgcn_update_dpp(0, sum, 0x112, 0xf, 0xf, 0);
    sum += __builtin_amdgcn_update_dpp(0, sum, 0x114, 0xf, 0xf, 0);
    sum += __builtin_amdgcn_update_dpp(0, sum, 0x118, 0xf, 0xf, 0);
    sum += __builtin_amdgcn_update_dpp(0, sum, 0x142, 0xa, 0xf, 0); // row_bcast:15, to rows 1 and 3
    sum += __builtin_amdgcn_update_dpp(0, sum, 0x143, 0xc, 0xf, 0); // row_bcast:31, to rows 2 and 3
    *before = (unsigned)sum - value;
    return (unsigned)__builtin_amdgcn_readlane(sum, 63);
  }
#endif
  // HIP's sizes are 4 more than a multiple of 8, and those under 132 differ in four bits.
  unsigned words = 0, words_before = 0;
#pragma unroll
  for (unsigned bit = 64; bit >= 8; bit /= 2) {
    __UINT64_TYPE__ set = __builtin_amdgcn_ballot_w64((value & bit) != 0);
    words_before = __builtin_amdgcn_mbcnt_hi((unsigned)(set >> 32), __builtin_amdgcn_mbcnt_lo((unsigned)set, 2 * words_before));
    words = 2 * words + (unsigned)__builtin_popcountl(set);
  }
  *before = 4 * (2 * words_before + rank);
  return __builtin_amdgcn_ballot_w64((value & ~0x78u) != 4) ? too_much : 4 * (2 * words + lanes);
}

// A counter stops once it reaches 2^31, so it cannot wrap round to "nothing lost".
HIPRUN_INLINE void __hiprun_count(HIPRUN_GLOBAL unsigned *counter, __UINT64_TYPE__ more) {
  if (__hip_atomic_load(counter, __ATOMIC_RELAXED, HIPRUN_AGENT) < 1u << 31)
    __hip_atomic_fetch_add(counter, more < 1u << 30 ? (unsigned)more : 1u << 30, __ATOMIC_RELAXED, HIPRUN_AGENT);
}

// Moves `used` on by `bytes` if it is still `expected`, and returns what it was. It swaps rather than adds, because
// AMD's runtime decodes everything below `used`.
HIPRUN_INLINE unsigned __hiprun_claim(HIPRUN_GLOBAL unsigned *used, unsigned expected, unsigned bytes, int leader) {
  unsigned seen = expected;
  if (leader)
    __hip_atomic_compare_exchange_strong(used, &seen, expected + bytes, __ATOMIC_RELAXED, __ATOMIC_RELAXED, HIPRUN_AGENT);
  return __hiprun_first(seen);
}

// Returns `bytes` of the buffer, or null. One lane reserves for the longest run of lanes that fits.
HIPRUN_DEVICE __attribute__((used)) HIPRUN_ONE_PER_PROGRAM HIPRUN_GLOBAL char *__printf_alloc(unsigned bytes) {
  HIPRUN_GLOBAL unsigned *header = __hiprun_buffer();
  unsigned size = __hiprun_first(header[1]);
  unsigned used = __hiprun_first(__hip_atomic_load(header, __ATOMIC_RELAXED, HIPRUN_AGENT));
  __UINT64_TYPE__ active = __builtin_amdgcn_ballot_w64(1);
  int leader = __hiprun_rank(active) == 0;

  // Nearly always, all of them fit at the first try. No allocator lets `used` pass `size`.
  unsigned offset;
  unsigned all = __hiprun_quick_sum(bytes, active, &offset);
  if (__builtin_expect(all + 8 <= size - used && __hiprun_claim(header, used, all, leader) == used, 1))
    return (HIPRUN_GLOBAL char *)header + (8 + used + offset);

  __UINT64_TYPE__ start, total = __hiprun_wave_sum(bytes, &start);
  unsigned granted;
  __UINT64_TYPE__ served;
  for (;;) {
    served = __builtin_amdgcn_ballot_w64(start + bytes + used + 8 <= size);
    granted = 0;
    if (!served) break;
    granted = (unsigned)__builtin_amdgcn_readlane((int)(start + bytes), 63 - __builtin_clzl(served));
    unsigned seen = __hiprun_claim(header, used, granted, leader);
    if (seen == used) break;
    used = seen;
  }

  if (served != active && leader) {
    HIPRUN_GLOBAL unsigned *lost = header + size / 4;
    __hiprun_count(lost, (unsigned)__builtin_popcountl(active & ~served));
    __hiprun_count(lost + 1, (total - granted + 3) / 4);
  }
  return start + bytes <= granted ? (HIPRUN_GLOBAL char *)header + 8 + used + start : (HIPRUN_GLOBAL char *)0;
}

#ifdef __cplusplus
}
#endif
#endif

// ---- HIP without ROCm ----

#if !defined(__HIP__) || defined(HIPRUN_ALLOCATOR_ONLY) || defined(__HIPCC_RTC__)
#elif defined(__CLANG_HIP_RUNTIME_WRAPPER_INCLUDED__) || defined(HIP_INCLUDE_HIP_HIP_RUNTIME_H)
// ROCm has all that follows, so one source builds with and without it.
#include <hip/hip_runtime.h>
#else

#define __global__ __attribute__((global))
#define __device__ __attribute__((device))
#define __host__ __attribute__((host))
#define __shared__ __attribute__((shared))
#define __constant__ __attribute__((constant))
#define __forceinline__ inline __attribute__((always_inline))
#define __align__(bytes) __attribute__((aligned(bytes)))
#define __launch_bounds__(threads, ...) __attribute__((amdgpu_flat_work_group_size(1, threads)))

typedef __SIZE_TYPE__ size_t;

struct dim3 {
  unsigned x, y, z;
  __host__ __device__ constexpr dim3(unsigned x = 1, unsigned y = 1, unsigned z = 1) : x(x), y(y), z(z) {}
};

// A file's host code is parsed though not compiled, and `kernel<<<...>>>` refers to these.
#ifndef HIPRUN_HAS_HOST_INTERFACE
extern "C" int hipConfigureCall(dim3 grid, dim3 block, size_t shared = 0, void *stream = 0);
extern "C" int __hipPushCallConfiguration(dim3 grid, dim3 block, size_t shared = 0, void *stream = 0);
#endif

#define HIPRUN_AXIS(axis, value)                                                 \
  HIPRUN_INLINE unsigned __get_##axis() { return value(axis); }                  \
  __declspec(property(get = __get_##axis)) unsigned axis;
#define HIPRUN_COORDINATES(name, value)                                          \
  struct __hiprun_##name {                                                       \
    HIPRUN_AXIS(x, value) HIPRUN_AXIS(y, value) HIPRUN_AXIS(z, value)            \
    __device__ operator dim3() const { return dim3(__get_x(), __get_y(), __get_z()); } \
  };                                                                             \
  static constexpr __hiprun_##name name __attribute__((unused)) = {};
#define HIPRUN_THREAD(axis) __builtin_amdgcn_workitem_id_##axis()
#define HIPRUN_BLOCK(axis) __builtin_amdgcn_workgroup_id_##axis()
#define HIPRUN_THREADS(axis) __builtin_amdgcn_workgroup_size_##axis()
#define HIPRUN_BLOCKS(axis) (__builtin_amdgcn_grid_size_##axis() / HIPRUN_THREADS(axis))
HIPRUN_COORDINATES(threadIdx, HIPRUN_THREAD)
HIPRUN_COORDINATES(blockIdx, HIPRUN_BLOCK)
HIPRUN_COORDINATES(blockDim, HIPRUN_THREADS)
HIPRUN_COORDINATES(gridDim, HIPRUN_BLOCKS)

struct __hiprun_warpSize {
  __device__ __forceinline__ operator int() const { return (int)__builtin_amdgcn_wavefrontsize(); }
};
static constexpr __hiprun_warpSize warpSize __attribute__((unused)) = {};

HIPRUN_INLINE void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
HIPRUN_INLINE void __threadfence_block() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup"); }
HIPRUN_INLINE void __threadfence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }
HIPRUN_INLINE void __threadfence_system() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, ""); }

// Atomics. The address alone decides the type, so `atomicAdd(&total, 1)` works for any of them.
template <class T> struct __hiprun_same { typedef T type; };
#define HIPRUN_ATOMIC(name, operation)                                                    \
  template <class T> HIPRUN_INLINE T name(T *address, typename __hiprun_same<T>::type value) { \
    return __hip_atomic_##operation(address, value, __ATOMIC_RELAXED, HIPRUN_AGENT);      \
  }
HIPRUN_ATOMIC(atomicAdd, fetch_add)
HIPRUN_ATOMIC(atomicSub, fetch_sub)
HIPRUN_ATOMIC(atomicMin, fetch_min)
HIPRUN_ATOMIC(atomicMax, fetch_max)
HIPRUN_ATOMIC(atomicAnd, fetch_and)
HIPRUN_ATOMIC(atomicOr, fetch_or)
HIPRUN_ATOMIC(atomicXor, fetch_xor)
HIPRUN_ATOMIC(atomicExch, exchange)
template <class T>
HIPRUN_INLINE T atomicCAS(T *address, typename __hiprun_same<T>::type expected, typename __hiprun_same<T>::type value) {
  __hip_atomic_compare_exchange_strong(address, &expected, value, __ATOMIC_RELAXED, __ATOMIC_RELAXED, HIPRUN_AGENT);
  return expected;
}
HIPRUN_INLINE unsigned atomicInc(unsigned *address, unsigned top) {
  return __builtin_amdgcn_atomic_inc32(address, top, __ATOMIC_RELAXED, "agent");
}
HIPRUN_INLINE unsigned atomicDec(unsigned *address, unsigned top) {
  return __builtin_amdgcn_atomic_dec32(address, top, __ATOMIC_RELAXED, "agent");
}

// Votes and shuffles.
HIPRUN_INLINE unsigned __lane_id() { return __hiprun_rank(~0ull); }
HIPRUN_INLINE unsigned long long __ballot(int vote) { return __builtin_amdgcn_ballot_w64(vote != 0); }
HIPRUN_INLINE unsigned long long __activemask() { return __ballot(1); }
HIPRUN_INLINE int __any(int vote) { return __ballot(vote) != 0; }
HIPRUN_INLINE int __all(int vote) { return __ballot(!vote) == 0; }

template <class T> HIPRUN_INLINE T __hiprun_from_lane(T value, int lane) {
  int words[(sizeof(T) + 3) / 4] = {};
  __builtin_memcpy(words, &value, sizeof(T));
  for (int &word : words) word = __builtin_amdgcn_ds_bpermute(lane * 4, word);
  __builtin_memcpy(&value, words, sizeof(T));
  return value;
}
template <class T> HIPRUN_INLINE T __shfl(T value, int lane, int width = warpSize) {
  return __hiprun_from_lane(value, ((int)__lane_id() & -width) + (lane & (width - 1)));
}
template <class T> HIPRUN_INLINE T __shfl_up(T value, unsigned by, int width = warpSize) {
  unsigned self = __lane_id();
  return __hiprun_from_lane(value, (int)((self & (unsigned)(width - 1)) >= by ? self - by : self));
}
template <class T> HIPRUN_INLINE T __shfl_down(T value, unsigned by, int width = warpSize) {
  unsigned self = __lane_id();
  return __hiprun_from_lane(value, (int)((self & (unsigned)(width - 1)) + by < (unsigned)width ? self + by : self));
}
template <class T> HIPRUN_INLINE T __shfl_xor(T value, int mask, int width = warpSize) {
  int self = (int)__lane_id();
  return __hiprun_from_lane(value, (self ^ mask) < ((self + width) & -width) ? self ^ mask : self);
}

HIPRUN_INLINE int __popc(unsigned bits) { return __builtin_popcount(bits); }
HIPRUN_INLINE int __popcll(unsigned long long bits) { return __builtin_popcountll(bits); }
HIPRUN_INLINE int __clz(int bits) { return bits ? __builtin_clz((unsigned)bits) : 32; }
HIPRUN_INLINE int __ffs(int bits) { return __builtin_ffs(bits); }

// The arithmetic that LLVM can do without AMD's device libraries, unless clang's wrappers give all of it.
#ifndef __CLANG_HIP_MATH_H__
// As in HIP, an `int` and an `unsigned` are compared as `int`. Being templates, `min` and `max`
// give way to a program's own.
template <class A, class B> struct __hiprun_common { typedef decltype(A() + B()) type; };
template <> struct __hiprun_common<unsigned, int> { typedef int type; };
template <> struct __hiprun_common<int, unsigned> { typedef int type; };
template <class A, class B, class T = typename __hiprun_common<A, B>::type> __host__ HIPRUN_INLINE T min(A a, B b) {
  return (T)b < (T)a || a != a ? b : a;
}
template <class A, class B, class T = typename __hiprun_common<A, B>::type> __host__ HIPRUN_INLINE T max(A a, B b) {
  return (T)a < (T)b || a != a ? b : a;
}
#define HIPRUN_MATH(name, parameters, arguments)                                     \
  HIPRUN_INLINE float name##f parameters(float) { return __builtin_##name##f arguments; } \
  HIPRUN_INLINE double name parameters(double) { return __builtin_##name arguments; }
#define HIPRUN_ONE(T) (T a)
#define HIPRUN_TWO(T) (T a, T b)
#define HIPRUN_THREE(T) (T a, T b, T c)
HIPRUN_MATH(sqrt, HIPRUN_ONE, (a))
HIPRUN_MATH(fabs, HIPRUN_ONE, (a))
HIPRUN_MATH(floor, HIPRUN_ONE, (a))
HIPRUN_MATH(ceil, HIPRUN_ONE, (a))
HIPRUN_MATH(trunc, HIPRUN_ONE, (a))
HIPRUN_MATH(rint, HIPRUN_ONE, (a))
HIPRUN_MATH(round, HIPRUN_ONE, (a))
HIPRUN_MATH(fmin, HIPRUN_TWO, (a, b))
HIPRUN_MATH(fmax, HIPRUN_TWO, (a, b))
HIPRUN_MATH(copysign, HIPRUN_TWO, (a, b))
HIPRUN_MATH(fma, HIPRUN_THREE, (a, b, c))
HIPRUN_INLINE float expf(float a) { return __builtin_expf(a); }
HIPRUN_INLINE float exp2f(float a) { return __builtin_exp2f(a); }
HIPRUN_INLINE float logf(float a) { return __builtin_logf(a); }
HIPRUN_INLINE float log2f(float a) { return __builtin_log2f(a); }
#endif

extern "C" __device__ int printf(const char *format, ...) __attribute__((format(printf, 1, 2)));

// The bytes that a packet gives to a string: with its NUL, rounded up to 8.
HIPRUN_INLINE unsigned __hiprun_text_size(const char *text) {
  unsigned length = 0;
  while (text[length]) length++;
  return (length + 8) & ~7u;
}

HIPRUN_INLINE char *__hiprun_put_text(char *out, const char *text) {
  char *end = out + __hiprun_text_size(text);
  for (; out < end; text += *text != 0) *out++ = *text;
  return end;
}

// The C library's <assert.h> calls this too. Clang's printf cannot set the stderr bit, so the packet
// is written here, and a printf that never runs puts its format into the table.
extern "C" __device__ inline __attribute__((noinline, noreturn)) void
__assert_fail(const char *condition, const char *file, unsigned line, const char *function) noexcept {
#ifdef __AMDGCN__
  const unsigned long long hash = 0xe8b376878e19a852ull, line_word = line;
  bool never = false;
  if (never) printf("%s:%u: %s: Device-side assertion `%s' failed.\n", "", 0u, "", "");

  unsigned bytes = 20 + __hiprun_text_size(file) + __hiprun_text_size(function) + __hiprun_text_size(condition);
  if (char *out = (char *)__printf_alloc(bytes)) {
    *(unsigned *)out = bytes << 2 | 3;
    __builtin_memcpy(out + 4, &hash, 8);
    out = __hiprun_put_text(out + 12, file);
    __builtin_memcpy(out, &line_word, 8);
    __hiprun_put_text(__hiprun_put_text(out + 8, function), condition);
  }
  __threadfence_system();
#endif
  __builtin_trap();
}

HIPRUN_INLINE __attribute__((noreturn)) void abort() { __builtin_trap(); }

#ifndef assert
#ifdef NDEBUG
#define assert(...) ((void)0)
#else
#define assert(...) ((__VA_ARGS__) ? (void)0 : __assert_fail(#__VA_ARGS__, __FILE__, __LINE__, __PRETTY_FUNCTION__))
#endif
#endif

#endif
#endif
