// A kernel with buffers: hiprun examples/histogram.hip 8xi32=3,1,4,1,5,9,2,6 8 10xu32 --block 8 --show 2
#include <hiprun.h>

constexpr int BINS = 10;

__global__ void histogram(const int *digits, unsigned count, unsigned *totals) {
  __shared__ unsigned bins[BINS];
  for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x) bins[bin] = 0;
  __syncthreads();

  for (unsigned i = blockIdx.x * blockDim.x + threadIdx.x; i < count; i += gridDim.x * blockDim.x) {
    assert(digits[i] >= 0 && digits[i] < BINS);
    atomicAdd(&bins[digits[i]], 1);
  }
  __syncthreads();

  for (int bin = threadIdx.x; bin < BINS; bin += blockDim.x) atomicAdd(&totals[bin], bins[bin]);
}
