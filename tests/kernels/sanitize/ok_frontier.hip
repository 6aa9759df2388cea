// launch: 256xi32=iota 256xi32 1xi32 --grid 2 --block 128
// expect: clean
// Many threads mark the same vertex with the same level, as a breadth-first search does.
#include "kit.h"

extern "C" __global__ void k(const int *edges, int *levels, int *goes_on) {
  int vertex = edges[gid()] * 7 % 40;
  levels[vertex] = 3;
  *goes_on = 1;
}
