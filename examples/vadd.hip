// A whole HIP program: hiprun exec examples/vadd.hip [COUNT]
#include <hip/hip_runtime.h>
#include <stdio.h>
#include <stdlib.h>

__global__ void add(const float *a, const float *b, float *sums) {
  int i = blockIdx.x * blockDim.x + threadIdx.x; // Nothing stops the threads past the end.
  sums[i] = a[i] + b[i];
}

int main(int argc, char **argv) {
  int count = argc > 1 ? atoi(argv[1]) : 1024;
  float *a, *b, *sums;
  if (hipMallocManaged(&a, count * sizeof(float)) != hipSuccess) return 1;
  if (hipMallocManaged(&b, count * sizeof(float)) != hipSuccess) return 1;
  if (hipMallocManaged(&sums, count * sizeof(float)) != hipSuccess) return 1;
  for (int i = 0; i < count; i++) a[i] = i, b[i] = 2 * i;
  add<<<(count + 255) / 256, 256>>>(a, b, sums);
  if (hipDeviceSynchronize() != hipSuccess) return 1;
  printf("the last sum is %g\n", sums[count - 1]);
}
