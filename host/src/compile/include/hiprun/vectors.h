// float4 and its kin, with HIP's sizes, alignments and mangled names.
#pragma once
#pragma clang system_header

#include <type_traits>

#define HIPRUN_BOTH __host__ __device__ inline __attribute__((always_inline))

template <class T, unsigned N> struct __hiprun_fields;
template <class T> struct __hiprun_fields<T, 1> { T x; };
template <class T> struct alignas(2 * sizeof(T)) __hiprun_fields<T, 2> { T x, y; };
template <class T> struct __hiprun_fields<T, 3> { T x, y, z; };
template <class T> struct alignas(4 * sizeof(T)) __hiprun_fields<T, 4> { T x, y, z, w; };

template <class U> using __hiprun_if_number = typename std::enable_if<std::is_arithmetic<U>::value, int>::type;

template <class T, unsigned N> struct HIP_vector_type : __hiprun_fields<T, N> {
  using value_type = T;

  HIP_vector_type() = default;
  template <class U, __hiprun_if_number<U> = 0>
  HIPRUN_BOTH explicit constexpr HIP_vector_type(U all) : __hiprun_fields<T, N>{} {
    for (unsigned i = 0; i < N; i++) field(i) = (T)all;
  }
  template <class... Us, typename std::enable_if<(N > 1 && sizeof...(Us) == N), int>::type = 0>
  HIPRUN_BOTH constexpr HIP_vector_type(Us... values) : __hiprun_fields<T, N>{(T)values...} {}

  HIPRUN_BOTH constexpr T &field(unsigned i) {
    if constexpr (N > 3) if (i == 3) return this->w;
    if constexpr (N > 2) if (i == 2) return this->z;
    if constexpr (N > 1) if (i == 1) return this->y;
    return this->x;
  }
  HIPRUN_BOTH T &operator[](size_t i) { return ((T *)this)[i]; }
  HIPRUN_BOTH const T &operator[](size_t i) const { return ((const T *)this)[i]; }
};

// The operators are templates, so they give way to a program's own.
#define HIPRUN_VECTOR HIP_vector_type<T, N>
#define HIPRUN_OF_VECTORS template <class T, unsigned N> HIPRUN_BOTH constexpr
#define HIPRUN_WITH_NUMBER template <class T, unsigned N, class U, __hiprun_if_number<U> = 0> HIPRUN_BOTH constexpr
#define HIPRUN_ELEMENTWISE(op)                                                                         \
  HIPRUN_OF_VECTORS HIPRUN_VECTOR &operator op##=(HIPRUN_VECTOR &a, HIPRUN_VECTOR b) {                 \
    for (unsigned i = 0; i < N; i++) a.field(i) op## = b.field(i);                                     \
    return a;                                                                                          \
  }                                                                                                    \
  HIPRUN_WITH_NUMBER HIPRUN_VECTOR &operator op##=(HIPRUN_VECTOR &a, U b) { return a op## = HIPRUN_VECTOR(b); } \
  HIPRUN_OF_VECTORS HIPRUN_VECTOR operator op(HIPRUN_VECTOR a, HIPRUN_VECTOR b) { return a op## = b; } \
  HIPRUN_WITH_NUMBER HIPRUN_VECTOR operator op(HIPRUN_VECTOR a, U b) { return a op## = b; }            \
  HIPRUN_WITH_NUMBER HIPRUN_VECTOR operator op(U a, HIPRUN_VECTOR b) { return HIPRUN_VECTOR(a) op b; }
HIPRUN_ELEMENTWISE(+) HIPRUN_ELEMENTWISE(-) HIPRUN_ELEMENTWISE(*) HIPRUN_ELEMENTWISE(/) HIPRUN_ELEMENTWISE(%)
HIPRUN_ELEMENTWISE(&) HIPRUN_ELEMENTWISE(|) HIPRUN_ELEMENTWISE(^) HIPRUN_ELEMENTWISE(<<) HIPRUN_ELEMENTWISE(>>)

HIPRUN_OF_VECTORS HIPRUN_VECTOR operator-(HIPRUN_VECTOR a) {
  for (unsigned i = 0; i < N; i++) a.field(i) = -a.field(i);
  return a;
}
HIPRUN_OF_VECTORS HIPRUN_VECTOR operator~(HIPRUN_VECTOR a) { return a ^ ~T(0); }
HIPRUN_OF_VECTORS HIPRUN_VECTOR &operator++(HIPRUN_VECTOR &a) { return a += 1; }
HIPRUN_OF_VECTORS HIPRUN_VECTOR &operator--(HIPRUN_VECTOR &a) { return a -= 1; }
HIPRUN_OF_VECTORS bool operator==(HIPRUN_VECTOR a, HIPRUN_VECTOR b) {
  for (unsigned i = 0; i < N; i++)
    if (a.field(i) != b.field(i)) return false;
  return true;
}
HIPRUN_OF_VECTORS bool operator!=(HIPRUN_VECTOR a, HIPRUN_VECTOR b) { return !(a == b); }

#define HIPRUN_VECTORS(name, T)                                                                        \
  typedef HIP_vector_type<T, 1> name##1;                                                               \
  typedef HIP_vector_type<T, 2> name##2;                                                               \
  typedef HIP_vector_type<T, 3> name##3;                                                               \
  typedef HIP_vector_type<T, 4> name##4;                                                               \
  HIPRUN_BOTH constexpr name##1 make_##name##1(T x) { return name##1(x); }                             \
  HIPRUN_BOTH constexpr name##2 make_##name##2(T x, T y) { return {x, y}; }                            \
  HIPRUN_BOTH constexpr name##3 make_##name##3(T x, T y, T z) { return {x, y, z}; }                    \
  HIPRUN_BOTH constexpr name##4 make_##name##4(T x, T y, T z, T w) { return {x, y, z, w}; }
HIPRUN_VECTORS(char, char) HIPRUN_VECTORS(uchar, unsigned char)
HIPRUN_VECTORS(short, short) HIPRUN_VECTORS(ushort, unsigned short)
HIPRUN_VECTORS(int, int) HIPRUN_VECTORS(uint, unsigned)
HIPRUN_VECTORS(long, long) HIPRUN_VECTORS(ulong, unsigned long)
HIPRUN_VECTORS(longlong, long long) HIPRUN_VECTORS(ulonglong, unsigned long long)
HIPRUN_VECTORS(float, float) HIPRUN_VECTORS(double, double)

typedef unsigned char uchar;
typedef unsigned long long ullong;
