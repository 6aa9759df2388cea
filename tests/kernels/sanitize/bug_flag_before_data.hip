// launch: 64xi32 1xu32 64xi32 --grid 2 --block 64
// expect: race
// The flag is raised before the data is written.
#include "kit.h"

extern "C" __global__ void k(int *data, u32 *ready, int *out) {
  u32 t = threadIdx.x;
  if (blockIdx.x == 0) {
    if (t == 0) atomicExch(ready, 1);
    __threadfence();
    data[t] = t + 1; // here
  } else {
    while (atomicLoad(ready) == 0) {}
    __threadfence();
    out[t] = data[t]; // here
  }
}
