// The functions under test, of x, y and z of type T and an integer n. The includer defines:
//   EXACT(name, value)          a result that is correctly rounded
//   WITHIN(name, ulps, args...) a function with the error bound of the OpenCL C specification (full profile)
#define CALL(name, ...) (sizeof(T) == 4 ? (T)name##f(__VA_ARGS__) : (T)name(__VA_ARGS__))
#define UNARY(name, ulps) WITHIN(name, ulps, x)
#define BINARY(name, ulps) WITHIN(name, ulps, x, y)

UNARY(acos, 4) UNARY(asin, 4) UNARY(atan, 5) BINARY(atan2, 6)
UNARY(acosh, 4) UNARY(asinh, 4) UNARY(atanh, 5)
UNARY(cos, 4) UNARY(sin, 4) UNARY(tan, 5)
UNARY(cosh, 4) UNARY(sinh, 4) UNARY(tanh, 5)
UNARY(exp, 3) UNARY(exp2, 3) UNARY(exp10, 3) UNARY(expm1, 3)
UNARY(log, 3) UNARY(log2, 3) UNARY(log10, 3) UNARY(log1p, 2)
BINARY(pow, 16) UNARY(cbrt, 2) UNARY(rsqrt, 2) BINARY(hypot, 4)
UNARY(erf, 16) UNARY(erfc, 16) UNARY(tgamma, 16)

// HIP rounds division and square root correctly in both precisions, which is more than OpenCL asks of float.
EXACT(divide, x / y) EXACT(reciprocal, 1 / x) EXACT(sqrt, CALL(sqrt, x))
EXACT(add, x + y) EXACT(subtract, x - y) EXACT(multiply, x * y) EXACT(fma, CALL(fma, x, y, z))
EXACT(ceil, CALL(ceil, x)) EXACT(floor, CALL(floor, x)) EXACT(trunc, CALL(trunc, x))
EXACT(rint, CALL(rint, x)) EXACT(round, CALL(round, x))
EXACT(fmod, CALL(fmod, x, y)) EXACT(remainder, CALL(remainder, x, y)) EXACT(fdim, CALL(fdim, x, y))
EXACT(ldexp, CALL(ldexp, x, n)) EXACT(frexp, CALL(frexp, x, &exponent)) EXACT(logb, CALL(logb, x))
EXACT(nextafter, CALL(nextafter, x, y)) EXACT(copysign, CALL(copysign, x, y))
// C leaves the order of the two zeroes open; adding zero makes them one.
EXACT(fmax, CALL(fmax, x, y) + 0) EXACT(fmin, CALL(fmin, x, y) + 0)
