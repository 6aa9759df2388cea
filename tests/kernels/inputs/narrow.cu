// Half, bfloat16 and cooperative groups, under CUDA's names.
#include <cooperative_groups.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>

namespace cg = cooperative_groups;

__global__ void halves(const float *in, half *rounded, half *sums, half *total) {
  unsigned i = threadIdx.x;
  rounded[i] = __float2half(in[i]);
  half2 pair = __hfma2(__floats2half2_rn(in[i], 1), __float2half2_rn(3), __half2half2(rounded[i]));
  sums[i] = __low2half(pair) - __high2half(pair);
  atomicAdd(total, (half)1);
}

__global__ void brains(const float *in, __nv_bfloat16 *rounded, __nv_bfloat16 *products) {
  unsigned i = threadIdx.x;
  rounded[i] = __float2bfloat16(in[i]);
  products[i] = rounded[i] * __float2bfloat16(1.7f);
}

// Each block sums its tiles, and after a barrier of the whole grid the first thread sums the blocks.
__global__ void groups(const int *in, int *partial, int *total) {
  cg::grid_group grid = cg::this_grid();
  cg::thread_block_tile<32> tile = cg::tiled_partition<32>(cg::this_thread_block());
  int sum = cg::reduce(tile, in[grid.thread_rank()], cg::plus<int>());
  if (tile.thread_rank() == 0) atomicAdd(&partial[blockIdx.x], sum);
  grid.sync();
  if (grid.thread_rank() == 0)
    for (unsigned block = 0; block < gridDim.x; block++) *total += partial[block];
}
