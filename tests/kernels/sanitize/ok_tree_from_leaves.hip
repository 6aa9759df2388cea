// launch: 256xi32=iota 512xi32 256xu32 --grid 4 --block 64
// expect: clean
// The second child to arrive at a node adds both, as in building a bounding-volume tree.
#include "kit.h"

extern "C" __global__ void k(const int *in, int *sums, u32 *arrivals) {
  u32 node = 256 + (gid() * 37) % 256;
  sums[node] = in[gid()];
  for (node /= 2; node > 0; node /= 2) {
    __threadfence();
    if (atomicAdd(&arrivals[node], 1) == 0) return;
    __threadfence();
    sums[node] = sums[2 * node] + sums[2 * node + 1];
  }
}
