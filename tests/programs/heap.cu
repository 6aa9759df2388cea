// CUDA's names, and a kernel that takes more from the heap in all than the heap holds at once.
#include <cuda_runtime.h>
#include <cstdio>

__managed__ int wrong, refused;

__global__ void churn() {
  int id = blockIdx.x * blockDim.x + threadIdx.x;
  for (int round = 0; round < 40; round++) {
    int count = 1 + (id * 7919 + round * 104729) % 4000;
    int *block = new int[count];
    block[0] = block[count - 1] = id;
    __syncthreads();
    if (block[0] != id || block[count - 1] != id || (size_t)block % 16) atomicAdd(&wrong, 1);
    delete[] block;
  }
  if (id == 0) refused = malloc(1 << 30) == nullptr;
}

int main() {
  int lanes;
  cudaDeviceGetAttribute(&lanes, cudaDevAttrWarpSize, 0);
  churn<<<4, lanes>>>();
  if (cudaDeviceSynchronize() != cudaSuccess) return 1;
  printf("wrong %d, refused %d\n", wrong, refused);
}
