// launches COUNT [wait]: launches a kernel of one wave COUNT times, with `wait` synchronising after
// each, and fails unless every launch has run.
#include <hip/hip_runtime.h>
#include <stdlib.h>

__global__ void bump(int *counts) { counts[threadIdx.x]++; }

int main(int argc, char **argv) {
  int count = atoi(argv[1]), counts[64] = {}, *device;
  if (hipMalloc(&device, sizeof counts) || hipMemcpy(device, counts, sizeof counts, hipMemcpyDefault)) return 1;
  for (int launch = 0; launch < count; launch++) {
    bump<<<1, 64>>>(device);
    if (argc > 2 && hipDeviceSynchronize()) return 1;
  }
  return hipMemcpy(counts, device, sizeof counts, hipMemcpyDefault) || counts[63] != count;
}
