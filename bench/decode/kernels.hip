// One line per thread. With blocks of one wave and one host thread, the lines come in the order of `n`.
#include "hiprun.h"

#define WORKLOAD_FUNCTION static inline __device__
#include "workloads.h"

static inline __device__ unsigned line() { return blockIdx.x * blockDim.x + threadIdx.x; }

extern "C" __global__ void print_mixed() { mixed(line()); }
extern "C" __global__ void print_integers() { integers(line()); }
extern "C" __global__ void print_strings() { strings(line()); }
extern "C" __global__ void print_general() { general(line()); }
extern "C" __global__ void print_exponent() { exponent(line()); }

// Does the work of print_mixed but leaves the buffer empty: the difference in time is the runtime's decoding.
extern "C" __global__ void discard_mixed() {
  mixed(line());
  __hip_atomic_store(__hiprun_buffer(), 0, __ATOMIC_SEQ_CST, HIPRUN_AGENT);
}
