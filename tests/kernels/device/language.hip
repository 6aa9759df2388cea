// What hiprun.h gives plain clang. Built with ROCm's own headers instead, this must print the same.
#include <hip/hip_runtime.h>

__device__ unsigned finished;

extern "C" __global__ void __launch_bounds__(64) coordinates() {
  dim3 size = blockDim;
  printf("%u%u%u %u%u%u %u%u%u %u%u%u\n", threadIdx.x, threadIdx.y, threadIdx.z, blockIdx.x, blockIdx.y, blockIdx.z,
         size.x, size.y, size.z, gridDim.x, gridDim.y, gridDim.z);
}

extern "C" __global__ void atomics() {
  __shared__ int cells[6];
  __shared__ unsigned counters[4];
  __shared__ unsigned long long wide;
  __shared__ float real;
  int id = threadIdx.x;
  if (id < 6) cells[id] = 0x5a5;
  if (id < 4) counters[id] = wide = real = 0;
  __syncthreads();
  atomicAdd(&cells[0], id), atomicSub(&cells[1], id), atomicMin(&cells[2], 7 - id), atomicMax(&cells[3], id * 99);
  atomicAnd(&cells[4], ~id), atomicXor(&cells[5], id * id), atomicOr(&counters[0], 1u << id % 20);
  atomicInc(&counters[1], 9), atomicDec(&counters[2], 9), atomicAdd(&wide, 1ull << 40), atomicAdd(&real, 0.5f);
  if (atomicCAS(&counters[3], 0u, 5u) == 0) printf("one thread swaps, and finds %u\n", atomicExch(&finished, 1u));
  __threadfence();
  __syncthreads();
  if (id < 6) printf("cell %d: %d\n", id, cells[id]);
  if (id < 4) printf("counter %d: %u %llu %g\n", id, counters[id], wide, real);
}

extern "C" __global__ void lanes() {
  int id = threadIdx.x;
  double wide = id + 0.25;
  printf("%d of %d: %d %d %g %d %d %g, %llx %d %d\n", __lane_id(), (int)warpSize, __shfl(id, 5), __shfl(id, id + 1, 8),
         __shfl_up(wide, 3), __shfl_down(id, 2, 16), __shfl_xor(id, 8, 8), __shfl_xor(wide, 17), __ballot(id % 3),
         __any(id == 40), __all(id < 90));
}

extern "C" __global__ void arithmetic() {
  int id = threadIdx.x;
  float x = (id - 40) * 0.37f;
  printf("%d: %d %u %g %d %d %d %d\n", id, min(id, 9), max(id + 0u, 9u), max(x, 1.0f), __popc(id), __popcll(-1ll - id),
         __clz(id), __ffs(id));
  printf("%d: %a %a %g %g %g %g %g %g %g %a %.3g %.3g\n", id, sqrtf(fabsf(x)), sqrt(id * 1.0), floorf(x), ceil(x * 1.0),
         truncf(x), rintf(x), roundf(x), fminf(x, 2), copysignf(3, x), fmaf(x, x, 1), expf(x), logf(id + 1));
}
