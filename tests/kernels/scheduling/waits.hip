// Kernels whose waves wait for each other. Those in the first part end on a GPU that holds their
// whole grid, and count in out[0] the blocks that got through.
#include "hiprun.h"

typedef volatile unsigned Flag;
#define FIRST (threadIdx.x == 0)
#define LAST_BLOCK (blockIdx.x == gridDim.x - 1)

__device__ inline void leave(unsigned *out) {
  __syncthreads();
  if (FIRST) atomicAdd(out, 1);
}

__global__ void grid_barrier(unsigned *out, Flag *words) {
  for (unsigned round = 1; round <= 3; round++) {
    if (FIRST) {
      atomicAdd((unsigned *)words, 1);
      while (*words < round * gridDim.x) {}
    }
    __syncthreads();
  }
  leave(out);
}

__global__ void sleeping_barrier(unsigned *out, Flag *words) {
  if (FIRST) {
    atomicAdd((unsigned *)words, 1);
    while (*words < gridDim.x) __builtin_amdgcn_s_sleep(1);
  }
  leave(out);
}

// Each block has a flag, and one thread reads them all until all are set.
__global__ void flag_barrier(unsigned *out, Flag *words) {
  if (FIRST) {
    words[blockIdx.x] = 1;
    for (unsigned sum = 0; sum != gridDim.x;) {
      sum = 0;
      for (unsigned block = 0; block < gridDim.x; block++) sum += words[block];
    }
  }
  leave(out);
}

__global__ void polls_counted_in_memory(unsigned *out, Flag *words) {
  if (LAST_BLOCK) words[0] = 1;
  while (!words[0]) words[1] = words[1] + 1;
  leave(out);
}

__global__ void polls_counted_in_a_register(unsigned *out, Flag *words) {
  unsigned polls = 0;
  if (LAST_BLOCK) words[0] = 1;
  while (!words[0]) polls++;
  words[1] = polls;
  leave(out);
}

// One thread polls and tells the others, so every wave keeps passing barriers.
__global__ void poll_between_barriers(unsigned *out, Flag *words) {
  __shared__ unsigned shared;
  if (LAST_BLOCK) words[0] = 1;
  for (unsigned seen = 0; !seen;) {
    if (FIRST) shared = words[0];
    __syncthreads();
    seen = shared;
    __syncthreads();
  }
  leave(out);
}

__global__ void each_waits_for_the_next(unsigned *out, Flag *words) {
  if (FIRST) {
    while (!LAST_BLOCK && !words[blockIdx.x + 1]) {}
    words[blockIdx.x] = 1;
  }
  leave(out);
}

__global__ void each_waits_for_the_last_and_the_previous(unsigned *out, Flag *words) {
  if (FIRST) {
    if (LAST_BLOCK) words[0] = 1;
    while (words[0] != blockIdx.x + 1) {}
    words[0] = blockIdx.x + 2;
  }
  leave(out);
}

__global__ void lock(unsigned *out, Flag *words) {
  if (!FIRST) return;
  while (atomicCAS((unsigned *)words, 0, 1) != 0) {}
  __threadfence();
  *(Flag *)out = *(Flag *)out + 1;
  __threadfence();
  atomicExch((unsigned *)words, 0);
}

// The first wave holds the lock whenever its loop jumps back, and the last wave needs it.
__global__ void lock_held_at_the_jump(unsigned *out, Flag *) {
  __shared__ unsigned lock, done;
  if (FIRST) lock = 1, done = 0;
  __syncthreads();
  if (FIRST) {
    while (!*(Flag *)&done) {
      *(Flag *)&lock = 0;
      while (atomicCAS(&lock, 0, 1) != 0) {}
    }
  } else if (threadIdx.x == blockDim.x - 1) {
    while (atomicCAS(&lock, 0, 1) != 0) {}
    *(Flag *)&done = 1;
    *(Flag *)&lock = 0;
  }
  leave(out);
}

__global__ void waits_for_the_clock(unsigned *out, Flag *words) {
  unsigned long long end = __builtin_readsteadycounter() + 3000000;
  while (FIRST && !words[0] && __builtin_readsteadycounter() < end) {}
  leave(out);
}

// Most blocks are so short that host threads claim several at once. Some wait for the next.
__global__ void a_few_wait_for_the_next(unsigned *out, Flag *words) {
  if (FIRST) {
    while (blockIdx.x % 100 == 50 && !words[blockIdx.x + 1]) {}
    words[blockIdx.x] = 1;
  }
  leave(out);
}

// The flag is the program's to set.
__global__ void waits_for_the_program(unsigned *out, Flag *words) {
  if (FIRST) while (!words[0]) {}
  leave(out);
}

__global__ void sets_the_flag(Flag *words) { words[0] = 1; }

// A slow block holds up its host thread, so that another one gets to a fault first.
__global__ void faults_after_a_slow_block(unsigned *, Flag *words) {
  if (blockIdx.x == 500) for (int i = 0; i < 20000; i++) words[0] = i;
  if (blockIdx.x > 500) __builtin_trap();
}

#ifdef __gfx942__
// Each wave prefetches into LDS, and then the first one puts a result there, with no barrier between.
__global__ void reuses_prefetched_lds(unsigned *out, Flag *words) {
  __shared__ unsigned cells[64];
  __builtin_amdgcn_global_load_lds((unsigned *)words, (__attribute__((address_space(3))) void *)cells, 4, 0, 0);
  __builtin_amdgcn_s_waitcnt(0);
  if (FIRST) *(Flag *)cells = 7;
  __syncthreads();
  if (FIRST) *out = cells[0];
}
#endif

// These never end.

__global__ void miscounted_barrier(unsigned *, Flag *words) {
  if (FIRST) {
    atomicAdd((unsigned *)words, 1);
    while (*words <= gridDim.x) {} // counts one too many
  }
  __syncthreads(); // waits for the count
  words[1] = 1;
}

__global__ void lock_in_one_wave(unsigned *out, Flag *words) {
  while (atomicCAS((unsigned *)words, 0, 1) != 0) {} // wants the lock
  *out += 1;
  __threadfence();
  atomicExch((unsigned *)words, 0);
}

__global__ void blocks_wait_for_each_other(unsigned *, Flag *words) {
  if (blockIdx.x == 0) {
    while (!words[1]) {} // the first waits
    words[0] = 1;
  } else {
    while (!words[2]) __builtin_amdgcn_s_sleep(1); // the others wait
    words[1] = 1;
  }
}

__global__ void shared_flag_never_set(unsigned *, Flag *) {
  __shared__ unsigned flag;
  *(Flag *)&flag = 0;
  while (blockIdx.x == 2 && !*(Flag *)&flag) {} // waits in shared memory
}

__global__ void flag_never_set(unsigned *, Flag *words) {
  while (!words[0]) {} // waits for nobody
}
