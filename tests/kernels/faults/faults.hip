// One kernel for each way to go wrong. The snapshots beside this file hold line numbers, so add at the end.
#include <hiprun.h>

#define NOINLINE __attribute__((noinline))

__device__ NOINLINE void store(int *out, unsigned at) {
  out[at] = 1;
}

__global__ void write_past_argument(int *out) {
  store(out, blockIdx.x * blockDim.x + threadIdx.x);
  out[0] = 2;
}

__device__ int table[8];

__global__ void read_past_global(int *out) {
  out[threadIdx.x] = table[threadIdx.x];
}

__global__ void write_past_shared(int *out) {
  __shared__ int tile[16];
  tile[threadIdx.x] = threadIdx.x;
  __syncthreads();
  out[0] = tile[out[0]];
}

__global__ void null_pointer(int *out) {
  out[threadIdx.x] = 1;
}

__device__ NOINLINE int descend(int depth, int *out) {
  if (depth == 0) return out[threadIdx.x];
  int below = descend(depth - 1, out);
  return out[0] = below ^ depth;
}

__global__ void recurse(int depth, int *out) {
  out[0] = descend(depth, out) + 1;
}

__global__ void call(int (*function)(int), int *out) {
  out[0] = function(1);
}

__global__ void call_data(int *out) {
  out[0] = ((int (*)(int))out)(1);
}

__global__ void trap() {
  if (threadIdx.x == 0) printf("before the trap\n");
  if (threadIdx.x >= 3) __builtin_trap();
}

__global__ void failed_assert(int limit) {
  assert(threadIdx.x < limit);
}

__global__ void deadlock(int *flag) {
  if (threadIdx.x >= 64) while (!__hip_atomic_load(flag, __ATOMIC_RELAXED, __HIP_MEMORY_SCOPE_AGENT)) {}
  __syncthreads();
  flag[0] = 1;
}

__global__ void spin(int *turns) {
  printf("spinning\n");
  for (;;) atomicAdd(turns, 1);
}

__global__ void write_past_stack(unsigned at) {
  int cells[4];
  store(cells, at);
  printf("%d\n", cells[0]);
}
