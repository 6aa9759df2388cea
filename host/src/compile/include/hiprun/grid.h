// The barrier across a grid.
#pragma once
#pragma clang system_header

// A cooperative launch passes, as hidden argument 88, a record with a zeroed counter at its byte 32.
HIPRUN_INLINE unsigned *__hiprun_grid_record() { return ((unsigned *const *)__builtin_amdgcn_implicitarg_ptr())[11]; }

// Each block takes a ticket, and waits until its whole round of tickets is taken.
HIPRUN_INLINE void __hiprun_grid_sync() {
  __threadfence();
  __syncthreads();
  if (threadIdx.x == 0 && threadIdx.y == 0 && threadIdx.z == 0) {
    unsigned blocks = gridDim.x * gridDim.y * gridDim.z;
    unsigned *tickets = __hiprun_grid_record() + 8;
    unsigned ticket = __hip_atomic_fetch_add(tickets, 1, __ATOMIC_ACQ_REL, __HIP_MEMORY_SCOPE_AGENT);
    unsigned end = ticket - ticket % blocks + blocks;
    while (__hip_atomic_load(tickets, __ATOMIC_ACQUIRE, __HIP_MEMORY_SCOPE_AGENT) < end) __builtin_amdgcn_s_sleep(1);
  }
  __syncthreads();
  __threadfence();
}

#ifndef HIPRUN_DEVICE_LIBRARIES
extern "C" __device__ inline void __ockl_grid_sync() { __hiprun_grid_sync(); }
#endif
