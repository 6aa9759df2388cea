// The functions of AMD's maths library that clang's wrappers call, for where that library is not installed.
// They keep OpenCL's error bounds. The Bessel functions are left out.
#pragma once
#pragma clang system_header

// The exact sums need every rounding as it is written, also under -ffast-math.
#pragma float_control(precise, on, push)
#pragma clang fp contract(off)

#include <hiprun/maths_core.h>

namespace __hiprun_maths {

#define HIPRUN_FUNCTION template <class T> HIPRUN_MATHS double

// ---- Powers ----

HIPRUN_MATHS double within(double x, double limit) { return size(x) > limit ? signed_as(limit, x) : x; }

HIPRUN_FUNCTION exp(double x) { return exp_of<T>({x, 0}); }
HIPRUN_FUNCTION exp2(double x) { return exp_of<T>(pair{within(x, 2000), 0} * HIPRUN_LN2); }
HIPRUN_FUNCTION exp10(double x) { return exp_of<T>(pair{within(x, 2000), 0} * HIPRUN_LN10); }
HIPRUN_FUNCTION expm1(double x) {
  if (x > 40) return exp<T>(x);
  power split = split_exp<T>({x, 0});
  pair head = exact_sum(scaled(1, split.twos), -1) + pair{scaled(split.high, split.twos), 0};
  return x == 0 ? x : head.high + (head.low + scaled(split.low, split.twos));
}

HIPRUN_MATHS bool has_finite_log(double x) { return x > 0 && x < INF; }
HIPRUN_MATHS double other_log(double x) { return x == 0 ? -INF : x < 0 ? NOT_A_NUMBER : x; }
HIPRUN_FUNCTION log(double x) { return has_finite_log(x) ? log_of<T>(x).high : other_log(x); }
HIPRUN_FUNCTION log2(double x) { return has_finite_log(x) ? rounded(log_of<T>(x) * HIPRUN_LOG2E) : other_log(x); }
HIPRUN_FUNCTION log10(double x) { return has_finite_log(x) ? rounded(log_of<T>(x) * HIPRUN_LOG10E) : other_log(x); }
HIPRUN_FUNCTION log1p(double x) {
  pair sum = exact_sum(1, x);
  if (!has_finite_log(sum.high)) return other_log(sum.high);
  return x == 0 ? x : (log_of<T>(sum.high) + pair{sum.low / sum.high, 0}).high;
}

HIPRUN_FUNCTION pow(double x, double y) {
  if (y == 0 || x == 1) return 1;
  if (x != x || y != y) return NOT_A_NUMBER;
  bool is_whole = __builtin_trunc(y) == y;
  if (!is_whole && has_finite_log(-x)) return NOT_A_NUMBER;
  double magnitude = has_finite_log(size(x)) ? exp_of<T>(log_of<T>(size(x)) * pair{within(y, 0x1p64), 0})
                     : (x == 0) == (y < 0)   ? INF
                                             : 0;
  bool is_odd = is_whole && __builtin_trunc(y / 2) != y / 2;
  return is_odd ? signed_as(magnitude, x) : magnitude;
}
HIPRUN_FUNCTION cbrt(double x) {
  return has_finite_log(size(x)) ? signed_as(exp_of<T>(log_of<T>(size(x)) * HIPRUN_THIRD), x) : x;
}
HIPRUN_FUNCTION rcbrt(double x) { return 1 / cbrt<T>(x); }

HIPRUN_MATHS double length(double x, double y, double z = 0, double w = 0) {
  double largest = __builtin_fmax(__builtin_fmax(size(x), size(y)), __builtin_fmax(size(z), size(w)));
  if (largest == INF) return INF;
  int twos = exponent_of(largest);
  double sides[] = {x, y, z, w};
  double sum = 0;
  for (double side : sides) sum = fused(scaled(side, -twos), scaled(side, -twos), sum);
  return scaled(__builtin_sqrt(sum), twos);
}
HIPRUN_FUNCTION hypot(double x, double y) { return length(x, y); }
HIPRUN_FUNCTION rhypot(double x, double y) { return 1 / length(x, y); }

// ---- Angles ----

HIPRUN_MATHS double odd_in(double x, double value) { return __builtin_signbit(x) ? -value : value; }
HIPRUN_FUNCTION sin(double x) { return odd_in(x, sine<T>(reduce(size(x)))); }
HIPRUN_FUNCTION cos(double x) { return sine<T>(reduce(size(x)), 1); }
HIPRUN_FUNCTION tan(double x) {
  angle turn = reduce(size(x));
  return odd_in(x, sine<T>(turn) / sine<T>(turn, 1));
}
// Adding zero makes an exact zero positive.
HIPRUN_FUNCTION sinpi(double x) { return odd_in(x, sine<T>(reduce_half_turns(size(x))) + 0); }
HIPRUN_FUNCTION cospi(double x) { return sine<T>(reduce_half_turns(size(x)), 1) + 0; }

HIPRUN_FUNCTION atan2(double y, double x) {
  if (x != x || y != y) return NOT_A_NUMBER;
  pair turn = arctangent<T>(__builtin_fmin(size(x), size(y)), __builtin_fmax(size(x), size(y)));
  if (size(y) > size(x)) turn = HIPRUN_HALF_PI + -turn;
  if (__builtin_signbit(x)) turn = HIPRUN_PI + -turn;
  return signed_as(rounded(turn), y);
}
HIPRUN_FUNCTION atan(double x) { return atan2<T>(x, 1); }
HIPRUN_FUNCTION asin(double x) { return atan2<T>(x, __builtin_sqrt(fused(-x, x, 1))); }
HIPRUN_FUNCTION acos(double x) { return atan2<T>(__builtin_sqrt(fused(-x, x, 1)), x); }

HIPRUN_FUNCTION cosh(double x) {
  double half = exp_of<T>({size(x), 0}, -1);
  return half + 0.25 / half;
}
HIPRUN_FUNCTION sinh(double x) {
  if (size(x) > 40) return signed_as(exp_of<T>({size(x), 0}, -1), x);
  double grown = expm1<T>(size(x));
  return signed_as((grown + grown / (grown + 1)) / 2, x);
}
HIPRUN_FUNCTION tanh(double x) {
  double grown = expm1<T>(2 * size(within(x, 20)));
  return signed_as(grown / (grown + 2), x);
}
HIPRUN_FUNCTION asinh(double x) {
  if (size(x) > 0x1p28) return signed_as(log<T>(size(x)) + HIPRUN_LN2.high, x);
  return signed_as(log1p<T>(size(x) + x * x / (1 + __builtin_sqrt(fused(x, x, 1)))), x);
}
HIPRUN_FUNCTION acosh(double x) {
  if (x > 0x1p28) return log<T>(x) + HIPRUN_LN2.high;
  return x < 1 ? NOT_A_NUMBER : log1p<T>((x - 1) + __builtin_sqrt(fused(x, x, -1)));
}
HIPRUN_FUNCTION atanh(double x) {
  return size(x) > 1 ? NOT_A_NUMBER : signed_as(log1p<T>(2 * size(x) / (1 - size(x))) / 2, x);
}

// ---- The error function and gamma ----

constexpr double ERF_SLOPE = 0x1.20dd750429b6dp+0;
constexpr double ROOT_2 = 0x1.6a09e667f3bcdp+0;

// For |x| <= 1.
HIPRUN_FUNCTION erf_series(double x) {
  double series = 1;
#pragma unroll
  for (int k = terms<T>(25, 41); k > 1; k -= 2) series = fused(series, x * x * (2.0 / k), 1);
  return x * (ERF_SLOPE * series * exp_of<T>(exact_product(x, -x)));
}

// e^(x^2) erfc x, for x >= 1/2: the trapezoid rule in steps of 1/2 on its integral, less the pole's share.
HIPRUN_FUNCTION erfcx_sum(double x) {
  if (x > 0x1p30) return ERF_SLOPE / 2 / x;
  constexpr double WEIGHTS[] = {0.5, 0.7788007830714049, 0.36787944117144233, 0.10539922456186433,
                                0.01831563888873418, 0.0019304541362277093, 0.00012340980408667956,
                                4.785117392129009e-06, 1.1253517471925912e-07, 1.6052280551856116e-09,
                                1.3887943864964021e-11, 7.287724095819692e-14, 2.3195228302435696e-16};
  double sum = 0;
#pragma unroll
  for (int k = terms<T>(9, 12); k >= 0; k--) sum += WEIGHTS[k] / fused(x, x, k * k / 4.0);
  double rate = 4 * HIPRUN_PI.high;
  double pole = x < rate / 2 ? 2 * exp<T>(x * x) / expm1<T>(rate * x) : 0;
  return x / HIPRUN_PI.high * sum - pole;
}

HIPRUN_FUNCTION erfc(double x) {
  if (size(x) < 0.5) return 1 - erf_series<T>(x);
  double far = size(within(x, 30));
  double tail = erfcx_sum<T>(far) * exp_of<T>(exact_product(far, -far), 100);
  return x < 0 ? 2 - scaled(tail, -100) : scaled(tail, -100);
}
HIPRUN_FUNCTION erf(double x) { return size(x) <= 1 ? erf_series<T>(x) : signed_as(1 - erfc<T>(size(x)), x); }
HIPRUN_FUNCTION erfcx(double x) {
  return x >= 0.5 ? erfcx_sum<T>(x) : erfc<T>(x) * exp_of<T>(exact_product(within(x, 30), within(x, 30)));
}
HIPRUN_FUNCTION ncdf(double x) {
  if (!(x < -1)) return erfc<T>(-x / ROOT_2) / 2;
  double far = within(x, 50);
  return erfcx_sum<T>(-far / ROOT_2) * exp_of<T>(exact_product(far, -far / 2), -1);
}

// Newton's method: on erf for |p| <= 1/2, and on the logarithm of erfc for a tail below 1/2.
HIPRUN_FUNCTION invert_erf(double p) {
  double x = p / ERF_SLOPE;
  for (int step = 0; step < 4; step++) x -= (erf_series<T>(x) - p) * exp<T>(x * x) / ERF_SLOPE;
  return p == 0 ? p : x;
}
HIPRUN_FUNCTION invert_tail(double tail) {
  if (!(tail > 0)) return tail == 0 ? INF : NOT_A_NUMBER;
  double wanted = log<T>(tail);
  double x = __builtin_sqrt(-wanted);
  for (int step = 0; step < 6; step++) {
    double stretched = erfcx<T>(x);
    x += (log<T>(stretched) - fused(x, x, wanted)) * stretched / ERF_SLOPE;
  }
  return x;
}
HIPRUN_FUNCTION erfinv(double p) { return size(p) <= 0.5 ? invert_erf<T>(p) : signed_as(invert_tail<T>(1 - size(p)), p); }
HIPRUN_FUNCTION erfcinv(double tail) { return tail < 0.5 ? invert_tail<T>(tail) : erfinv<T>(1 - tail); }
HIPRUN_FUNCTION ncdfinv(double p) { return 0 - ROOT_2 * erfcinv<T>(2 * p); }

HIPRUN_MATHS pair log_of_pair(pair x) { return log_of<double>(x.high) + pair{x.low / x.high, 0}; }

// log |gamma x|, away from the poles: Stirling's series from 12 on, and a reflection below zero.
static __device__ __attribute__((noinline, unused)) pair log_gamma(double x) {
  if (size(x) < 0x1p-60) return -log_of<double>(size(x));
  pair z = x > 0 ? pair{x, 0} : exact_sum(1, -x);
  pair steps = {1, 0};
  for (; z.high < 12; z = z + pair{1, 0}) steps = steps * z;
  constexpr double STIRLING[] = {-3617.0 / 122400, 1.0 / 156,  -691.0 / 360360, 1.0 / 1188,
                                 -1.0 / 1680,      1.0 / 1260, -1.0 / 360,      1.0 / 12};
  double inverse = 1 / z.high;
  double series = 0;
  for (double coefficient : STIRLING) series = fused(series, inverse * inverse, coefficient);
  pair half_log_two_pi = {0x1.d67f1c864beb5p-1, -0x1.65b5a1b7ff5dfp-55};
  pair positive = (z + pair{-0.5, 0}) * (log_of_pair(z) + pair{-1, 0}) + pair{-0.5, series * inverse} +
                  half_log_two_pi + -log_of_pair(steps);
  if (x > 0) return positive;
  pair log_pi = {0x1.250d048e7a1bdp+0, 0x1.7abf2ad8d5088p-57};
  return log_pi + -log_of<double>(size(sinpi<double>(x))) + -positive;
}
HIPRUN_MATHS bool is_pole(double x) { return x <= 0 && __builtin_trunc(x) == x; }
HIPRUN_FUNCTION lgamma(double x) {
  if (x != x || x == 1 || x == 2) return x * 0;
  if (is_pole(x)) return INF;
  return x > 0x1p100 ? x * (log<double>(x) - 1) : log_gamma(x).high;
}
HIPRUN_FUNCTION tgamma(double x) {
  if (x != x || is_pole(x)) return x == 0 ? 1 / x : NOT_A_NUMBER;
  return x > 200 ? INF : signed_as(exp_of<double>(log_gamma(x)), x > 0 ? 1 : sinpi<double>(x));
}

// ---- Exact functions ----

// Takes away up to 50 bits' worth of `y` in each step, which an fma does exactly.
HIPRUN_FUNCTION fmod(double x, double y) {
  if (!(size(x) < INF && size(y) > 0)) return NOT_A_NUMBER;
  double rest = size(x);
  while (rest >= size(y)) {
    int gap = exponent_of(rest) - exponent_of(y);
    double multiple = scaled(size(y), gap > 50 ? gap - 50 : 0);
    rest = fused(-__builtin_trunc(rest / multiple), multiple, rest);
    if (rest < 0) rest += multiple;
  }
  return signed_as(rest, x);
}
HIPRUN_MATHS double divide_to_nearest(double x, double y, int &quotient) {
  double rest = size(fmod<double>(x, 8 * y));
  quotient = 0;
  for (int bit = 4; bit; bit /= 2)
    if (rest >= bit * size(y)) {
      rest -= bit * size(y);
      quotient += bit;
    }
  double beyond = size(y) - rest;
  if (beyond < rest || (beyond == rest && quotient % 2)) {
    rest = -beyond;
    quotient++;
  }
  if (__builtin_signbit(x) != __builtin_signbit(y)) quotient = -quotient;
  return odd_in(x, rest);
}
HIPRUN_FUNCTION remainder(double x, double y) {
  int quotient;
  return divide_to_nearest(x, y, quotient);
}
HIPRUN_FUNCTION fdim(double x, double y) { return x <= y ? 0 : (T)x - (T)y; }
HIPRUN_FUNCTION logb(double x) { return has_finite_log(size(x)) ? exponent_of(x) - 1 : other_log(size(x)); }
HIPRUN_FUNCTION scalb(double x, double y) { return y == y ? scaled(x, (int)within(y, 4000)) : y; }

template <class T, class Bits> HIPRUN_MATHS T next_after(T x, T y) {
  if (x != x || y != y) return x + y;
  if (x == y) return y;
  if (x == 0) return (T)signed_as(__builtin_bit_cast(T, (Bits)1), y);
  return __builtin_bit_cast(T, (Bits)(__builtin_bit_cast(Bits, x) + ((x < y) == (x > 0) ? 1 : -1)));
}

}

// ---- Under the names of AMD's library ----

#define HIPRUN_OCML extern "C" __device__ inline
#define HIPRUN_PRIVATE __attribute__((opencl_private))
#define HIPRUN_UNARY(name, T, suffix) \
  HIPRUN_OCML T __ocml_##name##_##suffix(T x) { return (T)__hiprun_maths::name<T>(x); }
#define HIPRUN_BINARY(name, T, suffix) \
  HIPRUN_OCML T __ocml_##name##_##suffix(T x, T y) { return (T)__hiprun_maths::name<T>(x, y); }
#define HIPRUN_LIBRARY(T, suffix, Bits)                                                                          \
  HIPRUN_UNARY(exp10, T, suffix) HIPRUN_UNARY(expm1, T, suffix) HIPRUN_UNARY(log, T, suffix)                     \
  HIPRUN_UNARY(log2, T, suffix) HIPRUN_UNARY(log1p, T, suffix) HIPRUN_UNARY(logb, T, suffix)                     \
  HIPRUN_UNARY(cbrt, T, suffix) HIPRUN_UNARY(rcbrt, T, suffix)                                                   \
  HIPRUN_UNARY(sin, T, suffix) HIPRUN_UNARY(cos, T, suffix) HIPRUN_UNARY(tan, T, suffix)                         \
  HIPRUN_UNARY(sinpi, T, suffix) HIPRUN_UNARY(cospi, T, suffix)                                                  \
  HIPRUN_UNARY(asin, T, suffix) HIPRUN_UNARY(acos, T, suffix) HIPRUN_UNARY(atan, T, suffix)                      \
  HIPRUN_UNARY(sinh, T, suffix) HIPRUN_UNARY(cosh, T, suffix) HIPRUN_UNARY(tanh, T, suffix)                      \
  HIPRUN_UNARY(asinh, T, suffix) HIPRUN_UNARY(acosh, T, suffix) HIPRUN_UNARY(atanh, T, suffix)                   \
  HIPRUN_UNARY(erf, T, suffix) HIPRUN_UNARY(erfc, T, suffix) HIPRUN_UNARY(erfcx, T, suffix)                      \
  HIPRUN_UNARY(erfinv, T, suffix) HIPRUN_UNARY(erfcinv, T, suffix)                                               \
  HIPRUN_UNARY(ncdf, T, suffix) HIPRUN_UNARY(ncdfinv, T, suffix)                                                 \
  HIPRUN_UNARY(lgamma, T, suffix) HIPRUN_UNARY(tgamma, T, suffix)                                                \
  HIPRUN_BINARY(pow, T, suffix) HIPRUN_BINARY(hypot, T, suffix) HIPRUN_BINARY(rhypot, T, suffix)                 \
  HIPRUN_BINARY(atan2, T, suffix) HIPRUN_BINARY(fmod, T, suffix) HIPRUN_BINARY(remainder, T, suffix)             \
  HIPRUN_BINARY(fdim, T, suffix) HIPRUN_BINARY(scalb, T, suffix)                                                 \
  HIPRUN_OCML T __ocml_pown_##suffix(T x, int n) { return (T)__hiprun_maths::pow<T>(x, n); }                     \
  HIPRUN_OCML T __ocml_nextafter_##suffix(T x, T y) { return __hiprun_maths::next_after<T, Bits>(x, y); }        \
  HIPRUN_OCML T __ocml_len3_##suffix(T x, T y, T z) { return (T)__hiprun_maths::length(x, y, z); }               \
  HIPRUN_OCML T __ocml_len4_##suffix(T x, T y, T z, T w) { return (T)__hiprun_maths::length(x, y, z, w); }       \
  HIPRUN_OCML T __ocml_rlen3_##suffix(T x, T y, T z) { return (T)(1 / __hiprun_maths::length(x, y, z)); }        \
  HIPRUN_OCML T __ocml_rlen4_##suffix(T x, T y, T z, T w) { return (T)(1 / __hiprun_maths::length(x, y, z, w)); } \
  HIPRUN_OCML T __ocml_sincos_##suffix(T x, HIPRUN_PRIVATE T *cosine) {                                          \
    *cosine = __ocml_cos_##suffix(x);                                                                            \
    return __ocml_sin_##suffix(x);                                                                               \
  }                                                                                                              \
  HIPRUN_OCML T __ocml_sincospi_##suffix(T x, HIPRUN_PRIVATE T *cosine) {                                        \
    *cosine = __ocml_cospi_##suffix(x);                                                                          \
    return __ocml_sinpi_##suffix(x);                                                                             \
  }                                                                                                              \
  HIPRUN_OCML T __ocml_modf_##suffix(T x, HIPRUN_PRIVATE T *whole) {                                             \
    *whole = (T)__builtin_trunc(x);                                                                              \
    return (T)__builtin_copysign(*whole == x ? 0 : x - *whole, x);                                               \
  }                                                                                                              \
  HIPRUN_OCML T __ocml_remquo_##suffix(T x, T y, HIPRUN_PRIVATE int *low_bits) {                                 \
    int quotient;                                                                                                \
    T rest = (T)__hiprun_maths::divide_to_nearest(x, y, quotient);                                               \
    *low_bits = quotient;                                                                                        \
    return rest;                                                                                                 \
  }                                                                                                              \
  HIPRUN_OCML int __ocml_ilogb_##suffix(T x) {                                                                   \
    if (__hiprun_maths::has_finite_log(__builtin_fabs(x))) return __hiprun_maths::exponent_of(x) - 1;            \
    return x == 0 ? INT_MIN : INT_MAX;                                                                           \
  }                                                                                                              \
  HIPRUN_OCML T __ocml_scalbn_##suffix(T x, int n) { return (T)__builtin_amdgcn_ldexp(x, n); }                   \
  HIPRUN_OCML T __ocml_copysign_##suffix(T x, T y) { return __builtin_elementwise_copysign(x, y); }              \
  HIPRUN_OCML T __ocml_fmax_##suffix(T x, T y) { return (T)__builtin_fmax(x, y); }                               \
  HIPRUN_OCML T __ocml_fabs_##suffix(T x) { return __builtin_elementwise_abs(x); }                               \
  HIPRUN_OCML int __ocml_isnan_##suffix(T x) { return __builtin_isnan(x); }                                      \
  HIPRUN_OCML int __ocml_isinf_##suffix(T x) { return __builtin_isinf(x); }                                      \
  HIPRUN_OCML int __ocml_isfinite_##suffix(T x) { return __builtin_isfinite(x); }
HIPRUN_LIBRARY(float, f32, int)
HIPRUN_LIBRARY(double, f64, long long)
HIPRUN_UNARY(exp, double, f64)
HIPRUN_UNARY(exp2, double, f64)
HIPRUN_UNARY(log10, double, f64)

HIPRUN_OCML double __ocml_rsqrt_f64(double x) { return 1 / __builtin_sqrt(x); }
// The instruction takes a denormal for zero.
HIPRUN_OCML float __ocml_rsqrt_f32(float x) {
  return x < 0x1p-126f ? __builtin_amdgcn_rsqf(x * 0x1p24f) * 0x1p12f : __builtin_amdgcn_rsqf(x);
}
// These instructions count in whole turns.
HIPRUN_OCML float __ocml_native_sin_f32(float x) { return __builtin_amdgcn_sinf(x * 0x1.45f306p-3f); }
HIPRUN_OCML float __ocml_native_cos_f32(float x) { return __builtin_amdgcn_cosf(x * 0x1.45f306p-3f); }
HIPRUN_OCML float __ocml_native_sqrt_f32(float x) { return __builtin_amdgcn_sqrtf(x); }

#pragma float_control(pop)
