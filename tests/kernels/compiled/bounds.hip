// Accesses that reach the end of their memory only once their loop is hot.
#include "kit.h"

#define KERNEL(name) extern "C" __global__ void name(u32 *data, u32 rounds, u64 leap)
#define ROUNDS _Pragma("nounroll") for (u32 i = threadIdx.x; i < rounds + threadIdx.x; i++)

KERNEL(load) { ROUNDS opaque(data[i]); }
KERNEL(store) { ROUNDS data[i] = i; }
KERNEL(uniform) { ROUNDS opaque(((const __attribute__((address_space(4))) u32 *)data)[i - threadIdx.x + 63]); }
// One lane's address changes in its high word alone.
KERNEL(leaps) { ROUNDS opaque(data[i + (i == 255 + 64 && threadIdx.x == 63 ? leap : 0) - (i > 255 ? 64 : 0)]); }
KERNEL(shared) {
  __shared__ u32 cells[319];
  ROUNDS ((volatile __attribute__((address_space(3))) u32 *)cells)[i] = i;
}

// Compilers do these on the whole word, of which the buffer has only a part.
extern "C" __global__ void narrow(u8 *bytes, u32 count) {
  __shared__ u8 shared[3];
  if (threadIdx.x < 3) shared[threadIdx.x] = 0;
  __syncthreads();
  atomicAdd(&shared[2], 1);
  __syncthreads();
  atomicAdd(&bytes[count - 1], shared[2] / 64);
}

extern "C" __global__ void whole_word(u32 *words) { atomicAdd(&words[1], 1 << 24); }

extern "C" __global__ void unbound(u32 *data, u32 flags) {
  data[0] = __builtin_amdgcn_raw_buffer_load_b32(__builtin_amdgcn_make_buffer_rsrc(data, 0, 8, flags), 4, 0, 0);
}
