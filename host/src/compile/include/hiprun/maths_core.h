// Exponentials, logarithms and angles, on which the rest of maths.h stands.
//
// Each reduces its argument and sums a Taylor series, in double. `T` is the caller's type, and only
// decides how many terms are summed. Where a rounding error would be magnified, the value is a `pair`:
// the sum of two doubles. This is written to be short and accurate; AMD's library is faster.
#pragma once
#pragma clang system_header

namespace __hiprun_maths {

#define HIPRUN_MATHS static __device__ inline __attribute__((unused))

struct pair { double high, low; };

constexpr double INF = __builtin_inf();
constexpr double NOT_A_NUMBER = __builtin_nan("");
#define HIPRUN_PI pair{0x1.921fb54442d18p+1, 0x1.1a62633145c07p-53}
#define HIPRUN_HALF_PI pair{0x1.921fb54442d18p+0, 0x1.1a62633145c07p-54}
#define HIPRUN_LN2 pair{0x1.62e42fefa39efp-1, 0x1.abc9e3b39803fp-56}
#define HIPRUN_LN10 pair{0x1.26bb1bbb55516p+1, -0x1.f48ad494ea3e9p-53}
#define HIPRUN_LOG2E pair{0x1.71547652b82fep+0, 0x1.777d0ffda0d24p-56}
#define HIPRUN_LOG10E pair{0x1.bcb7b1526e50ep-2, 0x1.95355baaafad3p-57}
#define HIPRUN_THIRD pair{0x1.5555555555555p-2, 0x1.5555555555555p-56}

template <class T> HIPRUN_MATHS constexpr int terms(int for_float, int for_double) {
  return sizeof(T) == 4 ? for_float : for_double;
}
HIPRUN_MATHS double fused(double a, double b, double c) { return __builtin_fma(a, b, c); }
HIPRUN_MATHS double size(double x) { return __builtin_fabs(x); }
HIPRUN_MATHS double signed_as(double value, double x) { return __builtin_copysign(value, x); }
HIPRUN_MATHS double scaled(double x, int exponent) { return __builtin_amdgcn_ldexp(x, exponent); }
HIPRUN_MATHS int exponent_of(double x) { return __builtin_amdgcn_frexp_exp(x); }

HIPRUN_MATHS pair exact_sum(double a, double b) {
  double high = a + b;
  double from_b = high - a;
  return {high, (a - (high - from_b)) + (b - from_b)};
}
HIPRUN_MATHS pair exact_product(double a, double b) {
  // As an fma, so that the compiler cannot fuse this product into a later sum.
  double high = fused(a, b, 0);
  return {high, fused(a, b, -high)};
}
HIPRUN_MATHS pair operator-(pair a) { return {-a.high, -a.low}; }
HIPRUN_MATHS pair operator+(pair a, pair b) {
  pair sum = exact_sum(a.high, b.high);
  return exact_sum(sum.high, sum.low + (a.low + b.low));
}
HIPRUN_MATHS pair operator*(pair a, pair b) {
  pair product = exact_product(a.high, b.high);
  return {product.high, fused(a.high, b.low, fused(a.low, b.high, product.low))};
}
HIPRUN_MATHS double rounded(pair a) { return a.high + a.low; }

// e^x is 2^twos (1 + high + low).
struct power { int twos; double high, low; };

template <class T> HIPRUN_MATHS power split_exp(pair x) {
  if (size(x.high) > 800) x = {signed_as(800, x.high), 0};
  double twos = __builtin_rint(x.high * HIPRUN_LOG2E.high);
  pair rest = exact_sum(fused(-twos, HIPRUN_LN2.high, x.high), fused(-twos, HIPRUN_LN2.low, x.low));
  double series = 1;
#pragma unroll
  for (int k = terms<T>(9, 14); k > 2; k--) series = fused(series, rest.high * (1.0 / k), 1);
  double low = fused(0.5 * rest.high * rest.high, series, fused(rest.low, rest.high, rest.low));
  return {twos == twos ? (int)twos : 0, rest.high, low};
}

// e^x 2^more_twos.
template <class T> HIPRUN_MATHS double exp_of(pair x, int more_twos = 0) {
  power split = split_exp<T>(x);
  pair head = exact_sum(1, split.high);
  return scaled(head.high + (head.low + split.low), split.twos + more_twos);
}

// For a finite x above zero: with m = x / 2^twos near 1, log m = 2 atanh((m - 1) / (m + 1)).
template <class T> HIPRUN_MATHS pair log_of(double x) {
  int twos = exponent_of(x) - (__builtin_amdgcn_frexp_mant(x) < 0.7071);
  double near_one = scaled(x, -twos);
  pair below = exact_sum(near_one, 1);
  double quotient = (near_one - 1) / below.high;
  double residue = fused(-quotient, below.low, fused(-quotient, below.high, near_one - 1));
  pair ratio = {quotient, residue / below.high};
  pair square = ratio * ratio;
  double series = 0;
#pragma unroll
  for (int k = terms<T>(15, 27); k > 3; k -= 2) series = (series + 1.0 / k) * square.high;
  pair half = ratio + ratio * square * (HIPRUN_THIRD + pair{series, 0});
  return pair{(double)twos, 0} * HIPRUN_LN2 + pair{2 * half.high, 2 * half.low};
}

// An angle as whole quarter turns and a rest of at most about pi/4.
struct angle { int quarters; pair rest; };

// Multiplies x's 53 bits by the 192 bits of 2/pi that decide the product modulo 4.
static __device__ __attribute__((noinline, unused)) angle reduce_large(double x) {
  typedef unsigned long long word;
  typedef unsigned __int128 wide;
  static constexpr word TWO_OVER_PI[21] = {
      0, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561, 0xb7246e3a424dd2e0,
      0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4,
      0x9c845f8bbdf9283b, 0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
      0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab, 0xf0cfbc209af4361d};
  word digits = (word)scaled(__builtin_amdgcn_frexp_mant(x), 53);
  unsigned start = exponent_of(x) + 9;
  wide parts[3];
  for (unsigned i = 0; i < 3; i++) {
    const word *from = TWO_OVER_PI + start / 64 + i;
    parts[i] = (wide)digits * (from[0] << start % 64 | from[1] >> 1 >> (63 - start % 64));
  }
  wide turns = (parts[0] << 64) + parts[1] + (parts[2] >> 64);
  __int128 fraction = (__int128)(turns << 2);
  pair rest = exact_sum((long long)(fraction >> 75) * 0x1p-53, ((word)(fraction >> 22) << 11 >> 11) * 0x1p-106);
  rest = rest + pair{((unsigned)fraction & 0x3fffff) * 0x1p-128, 0};
  return {(int)((turns + ((wide)1 << 125)) >> 126), rest * HIPRUN_HALF_PI};
}

// For an x that is not negative.
HIPRUN_MATHS angle reduce(double x) {
  if (x >= 0x1p45) return x == INF ? angle{0, {NOT_A_NUMBER, 0}} : reduce_large(x);
  double quarters = __builtin_rint(x * 0x1.45f306dc9c883p-1);
  pair rest = pair{fused(-quarters, HIPRUN_HALF_PI.high, x), 0} +
              pair{-quarters, 0} * pair{HIPRUN_HALF_PI.low, -0x1.f1976b7ed8fbcp-110};
  return {x == x ? (int)fused(-4, __builtin_floor(quarters / 4), quarters) : 0, rest};
}

// The same for x half turns.
HIPRUN_MATHS angle reduce_half_turns(double x) {
  double within_turn = fused(-2, __builtin_floor(x / 2), x);
  double quarters = __builtin_rint(2 * within_turn);
  return {quarters == quarters ? (int)quarters : 0, pair{within_turn - quarters / 2, 0} * HIPRUN_PI};
}

// The sine of an angle, `more_quarters` further on.
template <class T> HIPRUN_MATHS double sine(angle turn, int more_quarters = 0) {
  int quarters = turn.quarters + more_quarters;
  bool is_cosine = quarters & 1;
  double x = turn.rest.high;
  double series = 1;
#pragma unroll
  for (int k = terms<T>(10, 18); k > 2; k -= 2)
    series = fused(series, -x * x * (is_cosine ? 1.0 / (k * (k - 1)) : 1.0 / (k * (k + 1))), 1);
  double value = is_cosine ? 1 - x * fused(x / 2, series, turn.rest.low)
                           : x + fused(x * x * (-1.0 / 6) * x, series, turn.rest.low);
  return quarters & 2 ? -value : value;
}

// atan(small / large) for 0 <= small <= large: from the nearest quarter, by the tangent of a difference.
template <class T> HIPRUN_MATHS pair arctangent(double small, double large) {
  if (small == large && small != 0) return {HIPRUN_PI.high / 4, HIPRUN_PI.low / 4};
  if (small == 0 || large == INF) return {0, 0};
  double ratio = small / large;
  double quarter = __builtin_rint(4 * ratio) / 4;
  double rise = scaled(small, -exponent_of(large));
  double run = scaled(large, -exponent_of(large));
  double rest = quarter == 0 ? ratio : fused(-quarter, run, rise) / fused(quarter, rise, run);
  double series = 0;
#pragma unroll
  for (int k = terms<T>(11, 19); k > 1; k -= 2) series = (series + 1.0 / k) * -rest * rest;
  pair known = quarter == 0      ? pair{0, 0}
               : quarter == 0.25 ? pair{0x1.f5b75f92c80ddp-3, 0x1.8ab6e3cf7afbdp-57}
               : quarter == 0.5  ? pair{0x1.dac670561bb4fp-2, 0x1.a2b7f222f65e2p-56}
               : quarter == 0.75 ? pair{0x1.4978fa3269ee1p-1, 0x1.2419a87f2a458p-56}
                                 : pair{HIPRUN_PI.high / 4, HIPRUN_PI.low / 4};
  return known + pair{rest, rest * series};
}

}
