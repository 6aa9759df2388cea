// What hiprun's headers give beyond the basics. Built against ROCm's own headers, this must print the same.
#include <hip/hip_runtime.h>

// Not known to the compiler.
__device__ unsigned scatter(unsigned n) { return (n + threadIdx.x * 977) * 2654435761u >> threadIdx.x % 29; }

extern "C" __global__ void integers() {
  unsigned a = scatter(1), b = scatter(2) << threadIdx.x % 7, c = scatter(3);
  unsigned long long wide = (unsigned long long)a << 31 ^ b;
  printf("%u: %x %llx %d %d %d %x %x %x %llx %llx\n", threadIdx.x, __brev(a), __brevll(wide), __clzll(wide), __ffsll(wide),
         __mul24(a, b), __umul24(a, b), __mulhi(a, -b), __umulhi(a, b), __mul64hi(wide, -wide), __umul64hi(wide, ~wide));
  printf("%u: %x %x %x %x %x %x %x %x %x %x\n", threadIdx.x, __hadd((int)a, (int)-b), __rhadd(a, -b), __uhadd(a, b), __urhadd(a, b),
         __usad(a, b, c), __byte_perm(a, b, c), __funnelshift_l(a, b, c), __funnelshift_r(a, b, c),
         __funnelshift_lc(a, b, c % 40), __funnelshift_rc(a, b, c % 40));
  printf("%u: %g %d %g\n", threadIdx.x, (double)min(threadIdx.x, -1), max(3, (short)a), (double)max(2.5f, (float)b));
}

extern "C" __global__ void conversions() {
  int whole = (int)scatter(4) - 1000;
  long long wide = (long long)whole * 0x10000001;
  double real = whole / 4096.0 + 1e-9;
  printf("%u: %d %d %d %d %lld %x %llx\n", threadIdx.x, __float2int_rn(real), __float2int_rz(real), __float2int_rd(real),
         __float2int_ru(real), __double2ll_ru(real), __float_as_uint(real), __double_as_longlong(real));
  printf("%u: %a %a %a %a %a %a %a %a %a\n", threadIdx.x, __double2float_rd(real), __double2float_ru(real),
         __double2float_rz(real), __int2float_rd(whole), __int2float_ru(whole), __uint2float_rz(whole), __ll2float_rz(wide),
         __ll2double_rd(wide), __hiloint2double(__double2hiint(real), __double2loint(real)));
}

extern "C" __global__ void vectors() {
  float t = threadIdx.x;
  float4 v = make_float4(1, t, 3, 4) * 2.0f + float4{t, 1, 1, 1} / make_float4(2, 2, 2, 2);
  int3 n = make_int3(threadIdx.x, 2, 3) << 2;
  v -= 1.0f;
  printf("%g %g %g %g %d %d %d %d\n", v.x, v.y, (-v).z, v.w, n.x, (n % 5).z, n == n, v != v);
  printf("%u: %d %d %d %d %d %d\n", threadIdx.x, (int)sizeof(float3), (int)alignof(float3), (int)alignof(float4),
         (int)alignof(double2), (int)sizeof(char3), (int)alignof(short4));
}

extern "C" __global__ void waves() {
  unsigned long long all = ~0ull;
  int value = scatter(5) % 5;
  printf("%u: %llx %d %d %d %d %d %g %llx %d %d %llx\n", threadIdx.x, __ballot_sync(all, value & 1), __any_sync(all, value == 4),
         __all_sync(all, value < 4), __shfl_sync(all, value, 3), __shfl_up_sync(all, value, 2, 16), __shfl_xor_sync(all, value, 5),
         __shfl_down_sync(all, value * 0.5, 7), __match_any_sync(all, value), __reduce_add_sync(all, value),
         __reduce_max_sync(all, value), (unsigned long long)__lanemask_lt());
  __syncwarp();
  printf("%u: %d %d %d\n", threadIdx.x, __syncthreads_count(value & 1), __syncthreads_and(value < 5), __syncthreads_or(value > 4));
}

// The functions that the maths suite does not hold to the C library, to fewer digits than either library's error.
template <class T> __device__ void more_maths(T x, const char *format) {
  T sine, cosine, whole;
  int quotient;
  if constexpr (sizeof(T) == 4) sincospif(9 * x, &sine, &cosine); else sincospi(9 * x, &sine, &cosine);
  T values[] = {sine, cosine, lgamma(40 * x), (T)erfinv(x), (T)erfcinv(x * x * x * x), (T)erfcx(5 * x), (T)normcdf(9 * x),
                (T)normcdfinv(x * x), (T)rcbrt(x), (T)rhypot(x, 3), (T)norm3d(x, 2, 3), (T)rnorm4d(x, 2, 3, 4), modf(7 * x, &whole),
                whole, remquo(50 * x, (T)1.5, &quotient), (T)(quotient % 8), (T)ilogb(x), (T)pow(x, 3), std::abs(x), (T)std::isnan(x)};
  for (int i = 0; i < sizeof values / sizeof x; i++) printf(format, threadIdx.x, i, values[i]);
}
extern "C" __global__ void maths() {
  more_maths<float>((threadIdx.x - 31.3f) / 33, "float %u %d: %.9g\n");
  more_maths<double>((threadIdx.x - 31.3) / 33, "double %u %d: %.17g\n");
  printf("fast %u: %.9g\n", threadIdx.x, __sinf(threadIdx.x / 50.f) + __cosf(1 + threadIdx.x / 150.f) + __expf(0.5f) + __powf(2, 0.5f));
}
