// A 16-bit float type, its pair and their functions. hip_fp16.h and hip_bf16.h each include this, with:
//
//   HIPRUN_NARROW, HIPRUN_PAIR       the two types' names
//   HIPRUN_NAME(head, tail)      a function's name, with the type's short name in the middle
//   HIPRUN_PAIR_NAME(head, tail) the same with the pair's
//   HIPRUN_PACK, HIPRUN_UNPACK   the bits nearest to a float, and the float that bits hold
//   HIPRUN_FMA                   a * b + c of three floats that hold such values, as a float to pack
//
// Arithmetic is done in float, which has over twice the digits, so rounding again changes nothing.
#pragma clang system_header

#include <type_traits>

#ifndef HIPRUN_NARROW_ONCE
#define HIPRUN_NARROW_ONCE
#define HIPRUN_ANYWHERE __host__ __device__ inline
// A float that rounds to 16 bits as `value` itself would: the neighbour with an odd last bit, if it is inexact.
HIPRUN_ANYWHERE float __hiprun_to_odd(double value) {
  float nearest = (float)value;
  unsigned bits = __builtin_bit_cast(unsigned, nearest);
  if (nearest == value || value != value || bits & 1) return nearest;
  return __builtin_bit_cast(float, __builtin_fabs(value) > __builtin_fabsf(nearest) ? bits + 1 : bits - 1);
}
#endif

struct HIPRUN_NARROW {
  unsigned short __x;

  HIPRUN_NARROW() = default;
  HIPRUN_ANYWHERE HIPRUN_NARROW(float value) : __x(HIPRUN_PACK(value)) {}
  template <class T, typename std::enable_if<std::is_arithmetic<T>::value, int>::type = 0>
  HIPRUN_ANYWHERE HIPRUN_NARROW(T value) : HIPRUN_NARROW(__hiprun_to_odd((double)value)) {}
  HIPRUN_ANYWHERE operator float() const { return HIPRUN_UNPACK(__x); }
};

struct alignas(4) HIPRUN_PAIR {
  HIPRUN_NARROW x, y;

  HIPRUN_PAIR() = default;
  HIPRUN_ANYWHERE HIPRUN_PAIR(HIPRUN_NARROW x, HIPRUN_NARROW y) : x(x), y(y) {}
};

// ---- Conversions ----

HIPRUN_ANYWHERE HIPRUN_NARROW HIPRUN_NAME(__ushort_as_, )(unsigned short bits) { return __builtin_bit_cast(HIPRUN_NARROW, bits); }
HIPRUN_ANYWHERE HIPRUN_NARROW HIPRUN_NAME(__short_as_, )(short bits) { return __builtin_bit_cast(HIPRUN_NARROW, bits); }
HIPRUN_ANYWHERE unsigned short HIPRUN_NAME(__, _as_ushort)(HIPRUN_NARROW a) { return a.__x; }
HIPRUN_ANYWHERE short HIPRUN_NAME(__, _as_short)(HIPRUN_NARROW a) { return (short)a.__x; }
HIPRUN_ANYWHERE float HIPRUN_NAME(__, 2float)(HIPRUN_NARROW a) { return a; }
HIPRUN_ANYWHERE HIPRUN_NARROW HIPRUN_NAME(__float2, )(float value) { return value; }
HIPRUN_ANYWHERE HIPRUN_NARROW HIPRUN_NAME(__double2, )(double value) { return value; }

HIPRUN_ANYWHERE HIPRUN_NARROW HIPRUN_NAME(__hiprun_round_, )(double value, bool up) {
  HIPRUN_NARROW nearest = value;
  if (up ? (float)nearest < value : (float)nearest > value) nearest.__x += up == (value > 0) ? 1 : -1;
  return nearest;
}
#define HIPRUN_FROM(head, From)                                                                                     \
  HIPRUN_ANYWHERE HIPRUN_NARROW HIPRUN_NAME(head, _rn)(From value) { return value; }                                   \
  HIPRUN_ANYWHERE HIPRUN_NARROW HIPRUN_NAME(head, _rz)(From value) { return HIPRUN_NAME(__hiprun_round_, )(value, value < 0); } \
  HIPRUN_ANYWHERE HIPRUN_NARROW HIPRUN_NAME(head, _rd)(From value) { return HIPRUN_NAME(__hiprun_round_, )(value, false); } \
  HIPRUN_ANYWHERE HIPRUN_NARROW HIPRUN_NAME(head, _ru)(From value) { return HIPRUN_NAME(__hiprun_round_, )(value, true); }
HIPRUN_FROM(__float2, float) HIPRUN_FROM(__int2, int) HIPRUN_FROM(__uint2, unsigned)
HIPRUN_FROM(__short2, short) HIPRUN_FROM(__ushort2, unsigned short)
#define HIPRUN_TO(tail, To)                                                                      \
  HIPRUN_ANYWHERE To HIPRUN_NAME(__, tail##_rn)(HIPRUN_NARROW a) { return (To)__builtin_rintf(a); }  \
  HIPRUN_ANYWHERE To HIPRUN_NAME(__, tail##_rz)(HIPRUN_NARROW a) { return (To)(float)a; }            \
  HIPRUN_ANYWHERE To HIPRUN_NAME(__, tail##_rd)(HIPRUN_NARROW a) { return (To)__builtin_floorf(a); } \
  HIPRUN_ANYWHERE To HIPRUN_NAME(__, tail##_ru)(HIPRUN_NARROW a) { return (To)__builtin_ceilf(a); }
HIPRUN_TO(2int, int) HIPRUN_TO(2uint, unsigned) HIPRUN_TO(2short, short) HIPRUN_TO(2ushort, unsigned short)
HIPRUN_TO(2ll, long long) HIPRUN_TO(2ull, unsigned long long)

HIPRUN_ANYWHERE HIPRUN_PAIR HIPRUN_PAIR_NAME(make_, )(HIPRUN_NARROW low, HIPRUN_NARROW high) { return {low, high}; }
HIPRUN_ANYWHERE HIPRUN_PAIR HIPRUN_PAIR_NAME(__halves2, )(HIPRUN_NARROW low, HIPRUN_NARROW high) { return {low, high}; }
HIPRUN_ANYWHERE HIPRUN_PAIR HIPRUN_PAIR_NAME(__floats2, _rn)(float low, float high) { return {low, high}; }
HIPRUN_ANYWHERE HIPRUN_PAIR HIPRUN_PAIR_NAME(__float2, _rn)(float both) { return {both, both}; }
HIPRUN_ANYWHERE HIPRUN_PAIR HIPRUN_PAIR_NAME(__float22, _rn)(float2 a) { return {a.x, a.y}; }
HIPRUN_ANYWHERE float2 HIPRUN_PAIR_NAME(__, 2float2)(HIPRUN_PAIR a) { return make_float2(a.x, a.y); }
HIPRUN_ANYWHERE HIPRUN_NARROW HIPRUN_NAME(__low2, )(HIPRUN_PAIR a) { return a.x; }
HIPRUN_ANYWHERE HIPRUN_NARROW HIPRUN_NAME(__high2, )(HIPRUN_PAIR a) { return a.y; }
HIPRUN_ANYWHERE HIPRUN_PAIR HIPRUN_PAIR_NAME(__low2, )(HIPRUN_PAIR a) { return {a.x, a.x}; }
HIPRUN_ANYWHERE HIPRUN_PAIR HIPRUN_PAIR_NAME(__high2, )(HIPRUN_PAIR a) { return {a.y, a.y}; }
HIPRUN_ANYWHERE HIPRUN_PAIR HIPRUN_PAIR_NAME(__lows2, )(HIPRUN_PAIR a, HIPRUN_PAIR b) { return {a.x, b.x}; }
HIPRUN_ANYWHERE HIPRUN_PAIR HIPRUN_PAIR_NAME(__highs2, )(HIPRUN_PAIR a, HIPRUN_PAIR b) { return {a.y, b.y}; }
HIPRUN_ANYWHERE HIPRUN_PAIR __lowhigh2highlow(HIPRUN_PAIR a) { return {a.y, a.x}; }
HIPRUN_ANYWHERE float __low2float(HIPRUN_PAIR a) { return a.x; }
HIPRUN_ANYWHERE float __high2float(HIPRUN_PAIR a) { return a.y; }

// ---- Arithmetic ----

#define HIPRUN_ON_PAIRS(pair_name, name) \
  HIPRUN_ANYWHERE HIPRUN_PAIR pair_name(HIPRUN_PAIR a, HIPRUN_PAIR b) { return {name(a.x, b.x), name(a.y, b.y)}; }
#define HIPRUN_ARITHMETIC(op, name, pair_name)                                                      \
  HIPRUN_ANYWHERE HIPRUN_NARROW name(HIPRUN_NARROW a, HIPRUN_NARROW b) { return (float)a op (float)b; }      \
  HIPRUN_ON_PAIRS(pair_name, name)                                                                  \
  HIPRUN_ANYWHERE HIPRUN_NARROW operator op(HIPRUN_NARROW a, HIPRUN_NARROW b) { return name(a, b); }         \
  HIPRUN_ANYWHERE HIPRUN_PAIR operator op(HIPRUN_PAIR a, HIPRUN_PAIR b) { return pair_name(a, b); }    \
  HIPRUN_ANYWHERE HIPRUN_NARROW &operator op##=(HIPRUN_NARROW &a, HIPRUN_NARROW b) { return a = a op b; }    \
  HIPRUN_ANYWHERE HIPRUN_PAIR &operator op##=(HIPRUN_PAIR &a, HIPRUN_PAIR b) { return a = a op b; }
HIPRUN_ARITHMETIC(+, __hadd, __hadd2) HIPRUN_ARITHMETIC(-, __hsub, __hsub2)
HIPRUN_ARITHMETIC(*, __hmul, __hmul2) HIPRUN_ARITHMETIC(/, __hdiv, __h2div)

HIPRUN_ANYWHERE HIPRUN_NARROW __hfma(HIPRUN_NARROW a, HIPRUN_NARROW b, HIPRUN_NARROW c) { return HIPRUN_FMA((float)a, (float)b, (float)c); }
HIPRUN_ANYWHERE HIPRUN_PAIR __hfma2(HIPRUN_PAIR a, HIPRUN_PAIR b, HIPRUN_PAIR c) {
  return {__hfma(a.x, b.x, c.x), __hfma(a.y, b.y, c.y)};
}
HIPRUN_ANYWHERE HIPRUN_NARROW __hmax(HIPRUN_NARROW a, HIPRUN_NARROW b) { return __builtin_fmaxf(a, b); }
HIPRUN_ANYWHERE HIPRUN_NARROW __hmin(HIPRUN_NARROW a, HIPRUN_NARROW b) { return __builtin_fminf(a, b); }
HIPRUN_ON_PAIRS(__hmax2, __hmax) HIPRUN_ON_PAIRS(__hmin2, __hmin)

#define HIPRUN_COMPARISON(op, name)                                                              \
  HIPRUN_ANYWHERE bool operator op(HIPRUN_NARROW a, HIPRUN_NARROW b) { return (float)a op (float)b; }  \
  HIPRUN_ANYWHERE bool __h##name(HIPRUN_NARROW a, HIPRUN_NARROW b) { return a op b && a == a && b == b; } \
  HIPRUN_ON_PAIRS(__h##name##2, __h##name)                                                       \
  HIPRUN_ANYWHERE bool __hb##name##2(HIPRUN_PAIR a, HIPRUN_PAIR b) { return __h##name(a.x, b.x) && __h##name(a.y, b.y); }
HIPRUN_COMPARISON(==, eq) HIPRUN_COMPARISON(!=, ne) HIPRUN_COMPARISON(<, lt)
HIPRUN_COMPARISON(<=, le) HIPRUN_COMPARISON(>, gt) HIPRUN_COMPARISON(>=, ge)
HIPRUN_ANYWHERE bool __hisnan(HIPRUN_NARROW a) { return __builtin_isnan((float)a); }
HIPRUN_ANYWHERE bool __hisinf(HIPRUN_NARROW a) { return __builtin_isinf((float)a); }

#define HIPRUN_OF_FLOAT(name, pair_name, value)                                  \
  __device__ inline HIPRUN_NARROW name(HIPRUN_NARROW a) { float x = a; return value; } \
  __device__ inline HIPRUN_PAIR pair_name(HIPRUN_PAIR a) { return {name(a.x), name(a.y)}; }
#define HIPRUN_AS_IN_C(name) HIPRUN_OF_FLOAT(h##name, h2##name, name##f(x))
HIPRUN_OF_FLOAT(__hneg, __hneg2, -x) HIPRUN_OF_FLOAT(__habs, __habs2, fabsf(x)) HIPRUN_OF_FLOAT(hrcp, h2rcp, 1 / x)
HIPRUN_AS_IN_C(sqrt) HIPRUN_AS_IN_C(rsqrt) HIPRUN_AS_IN_C(sin) HIPRUN_AS_IN_C(cos) HIPRUN_AS_IN_C(tanh)
HIPRUN_AS_IN_C(exp) HIPRUN_AS_IN_C(exp2) HIPRUN_AS_IN_C(exp10) HIPRUN_AS_IN_C(log) HIPRUN_AS_IN_C(log2)
HIPRUN_AS_IN_C(log10) HIPRUN_AS_IN_C(ceil) HIPRUN_AS_IN_C(floor) HIPRUN_AS_IN_C(rint) HIPRUN_AS_IN_C(trunc)
HIPRUN_ANYWHERE HIPRUN_NARROW operator-(HIPRUN_NARROW a) { return -(float)a; }
HIPRUN_ANYWHERE HIPRUN_PAIR operator-(HIPRUN_PAIR a) { return {-a.x, -a.y}; }

#define HIPRUN_ATOMIC_SUM(T, Bits)                                                                                \
  __device__ inline T atomicAdd(T *address, T value) {                                                            \
    Bits seen = __hip_atomic_load((Bits *)address, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT);                   \
    while (!__hip_atomic_compare_exchange_strong((Bits *)address, &seen,                                          \
                                                 __builtin_bit_cast(Bits, __builtin_bit_cast(T, seen) + value),   \
                                                 __ATOMIC_RELAXED, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT)) {} \
    return __builtin_bit_cast(T, seen);                                                                           \
  }                                                                                                               \
  __device__ inline T unsafeAtomicAdd(T *address, T value) { return atomicAdd(address, value); }
HIPRUN_ATOMIC_SUM(HIPRUN_NARROW, unsigned short)
HIPRUN_ATOMIC_SUM(HIPRUN_PAIR, unsigned)

#undef HIPRUN_NARROW
#undef HIPRUN_PAIR
#undef HIPRUN_NAME
#undef HIPRUN_PAIR_NAME
#undef HIPRUN_PACK
#undef HIPRUN_UNPACK
#undef HIPRUN_FMA
