// What the expressions of operations.txt and the generated kernels call. Where the GPU build uses a
// builtin, the host build has a model of it, written from the ISA manuals.
#pragma once
#include "kit.h"

// Where nothing is optimised, calls compile several times faster than copies.
#ifndef __OPTIMIZE__
#undef KIT
#define KIT __device__ inline
#endif

typedef __bf16 b16;
typedef float f32;
typedef double f64;
#define VECTOR(T, n) typedef T T##x##n __attribute__((ext_vector_type(n)));
VECTOR(u8, 4) VECTOR(i8, 4) VECTOR(u16, 2) VECTOR(i16, 2) VECTOR(u16, 4) VECTOR(i16, 4) VECTOR(u32, 2)
VECTOR(u32, 3) VECTOR(u32, 4) VECTOR(u32, 16) VECTOR(f16, 2) VECTOR(f16, 4) VECTOR(f32, 2) VECTOR(b16, 2)

#define BITS(T) (8 * sizeof(T))
#define LANES(T) __builtin_vectorelements(T)
#define UNSIGNED(T) __make_unsigned(T)
#define GENERIC template <class T> KIT

#ifdef __AMDGCN__
#define ON_GPU(gpu, host) (gpu)
#else
#define ON_GPU(gpu, host) (host)
#endif
#if defined(__AMDGCN__) && !defined(__GFX9__)
#define ON_RDNA(rdna, other) (rdna)
#else
#define ON_RDNA(rdna, other) (other)
#endif

// The same value, in vector registers, and with nothing known about it. Each use steps round a fault of LLVM that
// shows in its assembly, and says which.
GENERIC T hidden(T v) {
#ifdef __AMDGCN__
  u32 words[(sizeof v + 3) / 4] = {};
  __builtin_memcpy(words, &v, sizeof v);
#pragma unroll
  for (u32 &word : words) asm("" : "+v"(word));
  __builtin_memcpy(&v, words, sizeof v);
#endif
  return v;
}

// ---- Integers ----

template <class T> constexpr T HIGHEST = (UNSIGNED(T))-1 >> __is_signed(T);
template <class T> constexpr T LOWEST = ~HIGHEST<T>;
GENERIC T lesser(T a, T b) { return a < b ? a : b; }
GENERIC T greater(T a, T b) { return a > b ? a : b; }
GENERIC T saturate(i32 v) { return lesser<i32>(greater<i32>(v, LOWEST<T>), HIGHEST<T>); }
GENERIC bool divides(T a, T b) { return b != 0 && !(__is_signed(T) && a == LOWEST<T> && b == (T)-1); }
GENERIC bool add_overflows(T a, T b) { return __builtin_add_overflow(a, b, &a); }
GENERIC bool sub_overflows(T a, T b) { return __builtin_sub_overflow(a, b, &a); }
GENERIC bool mul_overflows(T a, T b) { return __builtin_mul_overflow(a, b, &a); }
GENERIC T low24(T v) { return (T)((u32)v << 8) >> 8; }
GENERIC T rotate_right(T v, u32 by) { return v >> by % BITS(T) | v << -by % BITS(T); }
// LLVM 19 and 22 leave the carry of a uniform half in SCC, and read it from VCC.
KIT u128 join(u64 high, u64 low) { return (u128)hidden(high) << 64 | hidden(low); }
KIT i32 sign_bits(i32 v) { return v == 0 || v == -1 ? -1 : __builtin_clrsb(v) + 1; }

template <class T, class V> KIT T dot(V a, V b, T sum) {
  // LLVM 19 drops a negation of the sum.
  sum = hidden(sum);
#pragma unroll
  for (int i = 0; i < LANES(V); i++) sum += (T)a[i] * (T)b[i];
  // LLVM 19 and 22 crash if they see that only the low byte is used.
  return hidden(sum);
}

template <int W, bool SIGNED> KIT i64 field_of(u32 v, int i) {
  return SIGNED ? (i64)((i32)(v << (32 - W - W * i)) >> (32 - W)) : v >> W * i & ((1 << W) - 1);
}
template <int W, bool SIGNED, bool CLAMP, class T> KIT T dot_of_fields(T a, T b, T c) {
#ifdef __AMDGCN__
  if constexpr (!SIGNED) return W == 8 ? __builtin_amdgcn_udot4(a, b, c, CLAMP) : __builtin_amdgcn_udot8(a, b, c, CLAMP);
#if defined(__GFX9__) || defined(__GFX10__)
  return W == 8 ? __builtin_amdgcn_sdot4(a, b, c, CLAMP) : __builtin_amdgcn_sdot8(a, b, c, CLAMP);
#else
  return W == 8 ? __builtin_amdgcn_sudot4(true, a, true, b, c, CLAMP) : __builtin_amdgcn_sudot8(true, a, true, b, c, CLAMP);
#endif
#else
  i64 sum = c;
  for (int i = 0; i < 32 / W; i++) sum += field_of<W, SIGNED>(a, i) * field_of<W, SIGNED>(b, i);
  return CLAMP ? lesser<i64>(greater<i64>(sum, LOWEST<T>), HIGHEST<T>) : sum;
#endif
}

KIT u32 permute_model(u64 both, u32 selectors) {
  u32 result = 0;
  for (int i = 0; i < 4; i++) {
    u32 s = field_of<8, false>(selectors, i);
    u8 byte = s < 8 ? both >> 8 * s : s < 12 ? -(both >> (16 * (s - 8) + 15) & 1) : s == 12 ? 0 : 255;
    result |= (u32)byte << 8 * i;
  }
  return result;
}
KIT u32 permute_bytes(u32 a, u32 b, u32 s) { return ON_GPU(__builtin_amdgcn_perm(a, b, s), permute_model((u64)a << 32 | b, s)); }
KIT u32 align_bytes(u32 a, u32 b, u32 by) { return ON_GPU(__builtin_amdgcn_alignbyte(a, b, by), ((u64)a << 32 | b) >> 8 * by); }
KIT u32 field_unsigned(u32 v, u32 at, u32 width) {
  return ON_GPU(__builtin_amdgcn_ubfe(v, at, width), v >> at % 32 & ((1u << width % 32) - 1));
}
KIT i32 field_signed(i32 v, u32 at, u32 width) {
  return ON_GPU(__builtin_amdgcn_sbfe(v, at, width), width % 32 ? (i32)((u32)(v >> at % 32) << -width % 32) >> -width % 32 : 0);
}
KIT u32 average_bytes(u32 a, u32 b, u32 round) {
  auto wide = [](u32 v) { return __builtin_convertvector(as<u8x4>(v), u16x4); };
  return ON_GPU(__builtin_amdgcn_lerp(a, b, round),
                as<u32>(__builtin_convertvector((wide(a) + wide(b) + (wide(round) & 1)) >> 1, u8x4)));
}
template <int W> KIT u32 distance(u32 a, u32 b, bool masked) {
  u32 sum = 0;
  for (int i = 0; i < 32 / W; i++) {
    i64 x = field_of<W, false>(a, i), y = field_of<W, false>(b, i);
    sum += masked && y == 0 ? 0 : greater(x - y, y - x);
  }
  return sum;
}
template <int FORM> KIT u32 absolute_differences(u32 a, u32 b, u32 c) {
  switch (FORM) {
  case 0: return ON_GPU(__builtin_amdgcn_sad_u8(a, b, c), distance<8>(a, b, false) + c);
  case 1: return ON_GPU(__builtin_amdgcn_sad_hi_u8(a, b, c), (distance<8>(a, b, false) << 16) + c);
  case 2: return ON_GPU(__builtin_amdgcn_sad_u16(a, b, c), distance<16>(a, b, false) + c);
  default: return ON_GPU(__builtin_amdgcn_msad_u8(a, b, c), distance<8>(a, b, true) + c);
  }
}
KIT i16x2 pack_saturated(i32 a, i32 b) { return ON_GPU(__builtin_amdgcn_cvt_pk_i16(a, b), (i16x2{saturate<i16>(a), saturate<i16>(b)})); }
KIT u16x2 pack_saturated(u32 a, u32 b) {
  return ON_GPU(__builtin_amdgcn_cvt_pk_u16(a, b), (u16x2{(u16)lesser(a, 65535u), (u16)lesser(b, 65535u)}));
}

// ---- Floats. No NaN's sign or payload may reach a result, and no NaN is a signalling one. ----

GENERIC T quiet(T v) { return __builtin_isnan(v) ? (T)__builtin_nanf("") : v; }
GENERIC T number(T v) { return v == v ? v : (T)1; }
GENERIC T fused(T a, T b, T c) { return __builtin_elementwise_fma(a, b, c); }
KIT f16 fused(f16 a, f16 b, f16 c) { return fma16(a, b, c); }
#ifndef __AMDGCN__
KIT f16x2 fused(f16x2 a, f16x2 b, f16x2 c) { return {fma16(a.x, b.x, c.x), fma16(a.y, b.y, c.y)}; }
KIT f16x4 fused(f16x4 a, f16x4 b, f16x4 c) { return __builtin_shufflevector(fused(a.lo, b.lo, c.lo), fused(a.hi, b.hi, c.hi), 0, 1, 2, 3); }
#endif

#if __clang_major__ >= 21
GENERIC T smaller(T a, T b) { return __builtin_elementwise_minnum(a, b); }
GENERIC T larger(T a, T b) { return __builtin_elementwise_maxnum(a, b); }
#else
GENERIC T smaller(T a, T b) { return __builtin_elementwise_min(a, b); }
GENERIC T larger(T a, T b) { return __builtin_elementwise_max(a, b); }
#endif
#if defined(__AMDGCN__) && __clang_major__ >= 20
GENERIC T minimum(T a, T b) { return __builtin_elementwise_minimum(a, b); }
GENERIC T maximum(T a, T b) { return __builtin_elementwise_maximum(a, b); }
#else
GENERIC T minimum(T a, T b) { return a != a || a < b || (a == b && __builtin_signbit((f32)a)) ? a : b; }
GENERIC T maximum(T a, T b) { return -minimum<T>(-a, -b); }
#endif
KIT f32 median(f32 a, f32 b, f32 c) { return ON_GPU(__builtin_amdgcn_fmed3f(a, b, c), larger(smaller(a, b), smaller(larger(a, b), c))); }

#ifdef __AMDGCN__
extern "C" __device__ f32 legacy_product(f32, f32) __asm("llvm.amdgcn.fmul.legacy");
#define PER_FLOAT(v, half, single, wide, ...) \
  (sizeof(v) == 2 ? half(v, ##__VA_ARGS__) : sizeof(v) == 4 ? single(v, ##__VA_ARGS__) : wide(v, ##__VA_ARGS__))
GENERIC T scale(T v, i32 by) { return PER_FLOAT(v, __builtin_ldexpf16, __builtin_ldexpf, __builtin_ldexp, by); }
GENERIC T mantissa(T v) { return PER_FLOAT(v, __builtin_amdgcn_frexp_manth, __builtin_amdgcn_frexp_mantf, __builtin_amdgcn_frexp_mant); }
GENERIC i32 exponent(T v) { return PER_FLOAT(v, __builtin_amdgcn_frexp_exph, __builtin_amdgcn_frexp_expf, __builtin_amdgcn_frexp_exp); }
GENERIC T fraction(T v) {
  v = __builtin_elementwise_abs(v);
  return PER_FLOAT(v, __builtin_amdgcn_fracth, __builtin_amdgcn_fractf, __builtin_amdgcn_fract);
}
#else
KIT f32 legacy_product(f32 a, f32 b) { return a == 0 || b == 0 ? 0 : a * b; }
GENERIC T scale(T v, i32 by) { return __builtin_ldexp(v, by); }
GENERIC T mantissa(T v) { int power; return __builtin_frexp(v, &power); }
GENERIC i32 exponent(T v) { int power; return __builtin_isfinite(__builtin_frexp(v, &power)) ? power : 0; }
GENERIC T fraction(T v) { return __builtin_fabs(v) - __builtin_floor(__builtin_fabs(v)); }
#endif

// The approximate instructions, where their result is a small power of two or a whole number.
template <class T, int FORM> KIT T exact_approximation(i32 n) {
  T power = scale<T>(1, n);
  switch (FORM) {
  case 0: return ON_GPU(PER_FLOAT(power, __builtin_amdgcn_rcph, __builtin_amdgcn_rcpf, __builtin_amdgcn_rcp), 1 / power);
  case 1: return ON_GPU(PER_FLOAT((T)(power * power), __builtin_amdgcn_rsqh, __builtin_amdgcn_rsqf, __builtin_amdgcn_rsq), 1 / power);
  case 2: return ON_GPU(sizeof(T) == 2 ? __builtin_exp2f16(n) : __builtin_amdgcn_exp2f(n), power);
  default: return ON_GPU(sizeof(T) == 2 ? __builtin_log2f16(power) : __builtin_amdgcn_logf(power), n) + (T)0;
  }
}

// Whole numbers this small leave nothing to round.
KIT f32 dot_of_halves(f16x2 a, f16x2 b, i16 c) {
  a = {(f16)(i8)bits(a.x), (f16)(i8)bits(a.y)}, b = {(f16)(i8)bits(b.x), (f16)(i8)bits(b.y)};
  return ON_GPU(__builtin_amdgcn_fdot2(a, b, c, false), (f32)a.x * b.x + (f32)a.y * b.y + c) + 0;
}

template <class T, class F> KIT T to_integer(F v) {
  return (f64)v > (f64)LOWEST<T> && (f64)v < (f64)HIGHEST<T> ? (T)v : 7;
}
#ifndef __HIP__
// The compiler calls this to round to bfloat16, and libgcc has it only from release 13 on.
extern "C" b16 __truncsfbf2(f32 v) { return as<b16>((u16)((bits(v) + 0x7fff + (bits(v) >> 16 & 1)) >> 16)); }
#endif
KIT u32 bits(b16 v) { u32 b = as<u16>(v); return (b & 0x7fff) > 0x7f80 ? 0x7fc0 : b; }
// There and back, for whole numbers that every 8-bit format holds.
template <bool WIDE_EXPONENT, bool HIGH, int WHICH> KIT f32 through_eight_bits(f32 a, f32 b, u32 old) {
#if defined(__gfx942__) || defined(__gfx950__) || defined(__GFX12__)
  return WIDE_EXPONENT ? __builtin_amdgcn_cvt_f32_bf8(__builtin_amdgcn_cvt_pk_bf8_f32(a, b, old, HIGH), 2 * HIGH + WHICH)
                       : __builtin_amdgcn_cvt_pk_f32_fp8(__builtin_amdgcn_cvt_pk_fp8_f32(a, b, old, HIGH), HIGH)[WHICH];
#else
  return WHICH ? b : a;
#endif
}
KIT f16 toward_zero(f32 v) {
  f16 nearest = v;
  return __builtin_fabsf(nearest) > __builtin_fabsf(v) ? as<f16>((u16)(as<u16>(nearest) - 1)) : nearest;
}
KIT f16x2 pack_toward_zero(f32 a, f32 b) { return ON_GPU(as<f16x2>(__builtin_amdgcn_cvt_pkrtz(a, b)), (f16x2{toward_zero(a), toward_zero(b)})); }

// ---- Vectors ----

template <class T, class V> KIT T with_lane(T vector, u32 lane, V value) { return vector[lane] = value, vector; }
template <class T, class A, class B> KIT T make(A a, B b) { return with_lane(with_lane(T{}, 0, a), 1, b); }
// Large enough that LLVM indexes registers instead of choosing among them.
KIT u32 register_array(u32x4 a, u32x4 b, u32 put, u32 value, u32 get) {
  u32x16 all = __builtin_shufflevector(a, b, 0, 1, 2, 3, 4, 5, 6, 7, 3, 2, 1, 0, 7, 6, 5, 4);
  return with_lane(all + 1, put & 15, value)[get & 15];
}

// ---- Across the lanes of a group of 32 ----

// If LLVM 22 sees that a moved value is uniform, it may swap operands and move the other one.
// A lane that is masked out or has no source keeps `old`; ZERO makes a missing source 0 instead.
template <int CONTROL, int ROWS, int BANKS, bool ZERO> KIT u32 row_move(u32 old, u32 v) {
#ifdef __AMDGCN__
  return __builtin_amdgcn_update_dpp(old, hidden(v), CONTROL, ROWS * 5, BANKS, ZERO);
#else
  int at = lane() % 16, by = CONTROL & 15;
  int from = CONTROL < 0x100   ? (at & 12) | (CONTROL >> at % 4 * 2 & 3)
             : CONTROL < 0x110 ? at + by
             : CONTROL < 0x120 ? at - by
             : CONTROL < 0x130 ? (at - by) & 15
                               : at ^ (CONTROL == 0x140 ? 15 : 7);
  v = kit_read(v, (lane() & 16) | (from & 15));
  if (!(ROWS >> lane() / 16 & 1) || !(BANKS >> at / 4 & 1)) return old;
  return from == (from & 15) ? v : ZERO ? 0 : old;
#endif
}
// If LLVM 19 sees the comparison, it makes an ordered "not equal" unordered.
KIT u32 vote(bool p) { return ballot(hidden<u32>(p)); }
template <u32 S> KIT u32 move_in_eights(u32 v) {
  return ON_RDNA(__builtin_amdgcn_mov_dpp8(hidden(v), S), kit_read(v, (lane() & 24) | (S >> lane() % 8 * 3 & 7)));
}
template <int N> KIT u32 row_share(u32 v) { return ON_RDNA(__builtin_amdgcn_update_dpp(0u, hidden(v), 0x150 + N, 15, 15, false), kit_read(v, (lane() & 16) | N)); }
template <int N> KIT u32 row_xor(u32 v) { return ON_RDNA(__builtin_amdgcn_update_dpp(0u, hidden(v), 0x160 + N, 15, 15, false), kit_read(v, lane() ^ N)); }
template <bool ACROSS> KIT u32 move_in_rows(u32 v, u64 s) {
  return ON_RDNA(ACROSS ? __builtin_amdgcn_permlanex16(v, v, s, s >> 32, false, false) : __builtin_amdgcn_permlane16(v, v, s, s >> 32, false, false),
                 kit_read(v, ((lane() & 16) ^ ACROSS * 16) | (s >> lane() % 16 * 4 & 15)));
}
template <int P> KIT u32 swizzle(u32 v) {
  return ON_GPU(__builtin_amdgcn_ds_swizzle(v, P), kit_read(v, P & 0x8000 ? (lane() & 28) | (P >> lane() % 4 * 2 & 3)
                                                                         : (((lane() & P) | P >> 5) ^ P >> 10) & 31));
}
KIT u32 send_up(u32 v, u32 by) {
  return ON_GPU(__builtin_amdgcn_ds_permute(((kit_wave_lane() & 32) | (lane() + by) % 32) * 4, v), kit_read(v, (lane() - by) % 32));
}
KIT u32 read_lane(u32 v, u32 from) {
#ifdef __AMDGCN__
  u32 low = __builtin_amdgcn_readlane(v, from % 32);
  if (__builtin_amdgcn_wavefrontsize() == 32) return low;
  u32 high = __builtin_amdgcn_readlane(v, from % 32 + 32);
  return kit_wave_lane() < 32 ? low : high;
#else
  return kit_read(v, from % 32);
#endif
}

// ---- Memory. Each thread has a cell of 64 bytes in each address space. ----

struct alignas(16) Cell { u32 words[16]; };
KIT void fill(Cell &cell, u32 seed) {
#pragma unroll
  for (int i = 0; i < 16; i++) cell.words[i] = (seed + i) * 0x9e3779b1u;
}
GENERIC T *place(void *cell, u32 index) { return (T *)cell + index % (sizeof(Cell) / sizeof(T)); }
GENERIC T load_unaligned(void *cell, u32 offset) { T v; __builtin_memcpy(&v, (char *)cell + offset % 32, sizeof v); return v; }
GENERIC void store_unaligned(void *cell, u32 offset, T v) { __builtin_memcpy((char *)cell + offset % 32, &v, sizeof v); }
// Element by element, as a store of the whole vector may also write its padding.
KIT void store_three(void *cell, u32 index, u32x4 v) { u32 *p = (u32 *)place<u32x4>(cell, index); p[0] = v.x, p[1] = v.y, p[2] = v.z; }
KIT u32x4 load_three(void *cell, u32 index) { u32 *p = (u32 *)place<u32x4>(cell, index); return {p[0], p[1], p[2], 0}; }

// Through a buffer resource, as Triton's kernels go. Past its end a load gives 0 and a store does nothing.
__device__ Cell global_cells[BLOCKS * THREADS];
constexpr u32 RESOURCE_BYTES = sizeof global_cells - 16 * sizeof(Cell);
GENERIC u32 resource_offset(u32 id, u32 index) { return id * sizeof(Cell) + index * sizeof(T) % sizeof(Cell); }
#ifdef __AMDGCN__
// If LLVM 19 sees the base, it takes every access to be at offset 0 and moves plain stores past it.
KIT Cell *resource_base() {
  Cell *base = global_cells;
#ifdef __OPTIMIZE__
  asm volatile("" : "+s"(base));
#endif
  return base;
}
#define RESOURCE __builtin_amdgcn_make_buffer_rsrc(resource_base(), 0, RESOURCE_BYTES, ON_RDNA(0x31027000, 0x27000))
#endif
#define THROUGH_RESOURCE(T, size) \
  KIT T load_##T(u32 id, u32 index) { \
    u32 at = resource_offset<T>(id, index); \
    return ON_GPU(__builtin_amdgcn_raw_buffer_load_##size(RESOURCE, at, 0, 0), \
                  at < RESOURCE_BYTES ? *(T *)((char *)global_cells + at) : T{}); \
  } \
  KIT void store_##T(u32 id, u32 index, T v) { \
    u32 at = resource_offset<T>(id, index); \
    ON_GPU(__builtin_amdgcn_raw_buffer_store_##size(v, RESOURCE, at, 0, 0), \
           (void)(at < RESOURCE_BYTES ? *(T *)((char *)global_cells + at) = v : v)); \
  }
THROUGH_RESOURCE(u8, b8) THROUGH_RESOURCE(u16, b16) THROUGH_RESOURCE(u32, b32) THROUGH_RESOURCE(u32x2, b64)
THROUGH_RESOURCE(u32x4, b128)

// ---- Inputs and results ----

// One of 256 values from a table that has a few more, for vectors.
GENERIC T pick(const void *table, u32 index) { return ((const T *)table)[index % (256 / greater<u32>(sizeof(T) / 4, 1))]; }

GENERIC u64 digest(T v) {
  if constexpr (__is_integral(T)) {
    return v;
  } else if constexpr (__is_floating_point(T)) {
    return bits(v);
  } else if constexpr (__is_same(T, b16x2)) {
    return bits(v.x) | bits(v.y) << 16;
  } else if constexpr (sizeof(T) == 16) {
    return digest(v.lo) + 3 * digest(v.hi);
  } else if constexpr (__is_integral(decltype(+v[0])) && sizeof(T) == 4) {
    return as<u32>(v);
  } else if constexpr (__is_integral(decltype(+v[0]))) {
    return as<u64>(v);
  } else {
    return digest(v.lo) | digest(v.hi) << BITS(T) / 2;
  }
}

#define RESULT(slot) out[(slot) * BLOCKS * THREADS + id]
#define KEEP(slot, v) RESULT(slot) = digest(v)
#define KEEP_ALL(slot, v) RESULT(slot) = rotate_right(RESULT(slot), 5) + digest(v)

#ifdef __HIP__
#define KERNEL(name) extern "C" __global__ __launch_bounds__(THREADS) void name(u64 *__restrict__ out)
#else
#define KERNEL(name) static void name(u64 *out)
#endif

#define CELLS \
  __shared__ Cell lds_cells[THREADS]; \
  const u32 id = blockIdx.x * THREADS + threadIdx.x; \
  Cell stack, *const lds = lds_cells + threadIdx.x, *const global = global_cells + id; \
  fill(stack, id), fill(*lds, ~id), fill(*global, id << 8); \
  Cell *const flat = id % 3 ? lds : global, *const anywhere = id % 5 < 2 ? &stack : flat;

// The host runs the kernels in turn and writes all their results to stdout as it exits.
#ifdef __HIP__
#define RUN_ON_HOST(...)
#else
#define RUN_ON_HOST(...) \
  static void (*const kernels[])(u64 *) = {__VA_ARGS__}; \
  static u64 results[COUNT(kernels)][SLOTS * BLOCKS * THREADS]; \
  extern "C" void k() { for (int i = 0; i < COUNT(kernels); i++) kernels[i](results[i]); } \
  __attribute__((destructor)) static void report() { fwrite(results, sizeof results, 1, stdout); }
#endif
