// Uses the printf buffer and hostcall in turn. Compile with -mprintf-kind=buffered and AMD's device libraries.
#include <hip/hip_runtime.h>

extern "C" __device__ ulong __ockl_printf_begin(ulong);
extern "C" __device__ ulong __ockl_printf_append_string_n(ulong, const char *, ulong, uint);
extern "C" __device__ ulong __ockl_printf_append_args(ulong, uint, ulong, ulong, ulong, ulong, ulong, ulong, ulong, uint);

extern "C" __global__ void k(unsigned count) {
  for (unsigned i = 0; i < count; i += 2) {
    printf("0 0 %u\n", i);
    auto message = __ockl_printf_append_string_n(__ockl_printf_begin(0), "0 0 %u\n", 8, 0);
    __ockl_printf_append_args(message, 1, i + 1, 0, 0, 0, 0, 0, 0, 1);
  }
}
