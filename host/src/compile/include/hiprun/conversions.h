// The intrinsics that reinterpret a number, or convert it with a stated rounding.
#pragma once
#pragma clang system_header

#define HIPRUN_REINTERPRET(name, To, From) \
  HIPRUN_INLINE To name(From value) { return __builtin_bit_cast(To, value); }
HIPRUN_REINTERPRET(__float_as_int, int, float)
HIPRUN_REINTERPRET(__float_as_uint, unsigned, float)
HIPRUN_REINTERPRET(__int_as_float, float, int)
HIPRUN_REINTERPRET(__uint_as_float, float, unsigned)
HIPRUN_REINTERPRET(__double_as_longlong, long long, double)
HIPRUN_REINTERPRET(__longlong_as_double, double, long long)
HIPRUN_INLINE int __double2hiint(double value) { return (int)(__double_as_longlong(value) >> 32); }
HIPRUN_INLINE int __double2loint(double value) { return (int)__double_as_longlong(value); }
HIPRUN_INLINE double __hiloint2double(int high, int low) {
  return __longlong_as_double((long long)((unsigned long long)high << 32 | (unsigned)low));
}

#define HIPRUN_TO_INTEGER(name, To, From)                                       \
  HIPRUN_INLINE To name##_rn(From value) { return (To)__builtin_rint(value); }  \
  HIPRUN_INLINE To name##_rz(From value) { return (To)value; }                  \
  HIPRUN_INLINE To name##_rd(From value) { return (To)__builtin_floor(value); } \
  HIPRUN_INLINE To name##_ru(From value) { return (To)__builtin_ceil(value); }
#define HIPRUN_TO_INTEGERS(From)                                                                   \
  HIPRUN_TO_INTEGER(__##From##2int, int, From) HIPRUN_TO_INTEGER(__##From##2uint, unsigned, From)  \
  HIPRUN_TO_INTEGER(__##From##2ll, long long, From) HIPRUN_TO_INTEGER(__##From##2ull, unsigned long long, From)
HIPRUN_TO_INTEGERS(float)
HIPRUN_TO_INTEGERS(double)

// Rounds up, or else down: the nearest value, or its neighbour if that lies on the wrong side.
// `Exact` holds both the value and the nearest one, and `Bits` is an integer of the result's size.
template <class To, class Bits, class Exact> HIPRUN_INLINE To __hiprun_round(Exact value, bool up) {
  To nearest = (To)value;
  if (!(up ? (Exact)nearest < value : (Exact)nearest > value)) return nearest;
  return __builtin_bit_cast(To, (Bits)(__builtin_bit_cast(Bits, nearest) + (up == (value > 0) ? 1 : -1)));
}
#define HIPRUN_TO_FLOAT(name, To, Bits, From, Exact)                                                 \
  HIPRUN_INLINE To name##_rn(From value) { return (To)value; }                                       \
  HIPRUN_INLINE To name##_rz(From value) { return __hiprun_round<To, Bits, Exact>(value, value < 0); } \
  HIPRUN_INLINE To name##_rd(From value) { return __hiprun_round<To, Bits, Exact>(value, false); }   \
  HIPRUN_INLINE To name##_ru(From value) { return __hiprun_round<To, Bits, Exact>(value, true); }
HIPRUN_TO_FLOAT(__double2float, float, int, double, double)
HIPRUN_TO_FLOAT(__int2float, float, int, int, double)
HIPRUN_TO_FLOAT(__uint2float, float, int, unsigned, double)
HIPRUN_TO_FLOAT(__ll2float, float, int, long long, __int128)
HIPRUN_TO_FLOAT(__ull2float, float, int, unsigned long long, __int128)
HIPRUN_TO_FLOAT(__ll2double, double, long long, long long, __int128)
HIPRUN_TO_FLOAT(__ull2double, double, long long, unsigned long long, __int128)
HIPRUN_INLINE double __int2double_rn(int value) { return value; }
HIPRUN_INLINE double __uint2double_rn(unsigned value) { return value; }
