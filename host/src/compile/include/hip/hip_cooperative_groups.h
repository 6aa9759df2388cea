// Blocks, tiles, coalesced lanes and the grid as groups, for where ROCm's own header is not installed.
#pragma once
#pragma clang system_header

#include <hip/hip_runtime.h>
#include <hiprun/grid.h>

namespace cooperative_groups {

// A block, or some lanes of one wave.
class thread_group {
protected:
  // Zero for a block.
  unsigned long long lanes;

public:
  __device__ explicit thread_group(unsigned long long lanes) : lanes(lanes) {}
  __device__ unsigned size() const { return lanes ? __popcll(lanes) : blockDim.x * blockDim.y * blockDim.z; }
  __device__ unsigned num_threads() const { return size(); }
  __device__ unsigned thread_rank() const {
    if (lanes) return __popcll(lanes & ((1ull << __lane_id()) - 1));
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  }
  __device__ bool is_valid() const { return true; }
  __device__ void sync() const { lanes ? __syncwarp() : __syncthreads(); }
};

struct thread_block : thread_group {
  __device__ thread_block() : thread_group(0) {}
  __device__ static dim3 group_index() { return dim3(blockIdx.x, blockIdx.y, blockIdx.z); }
  __device__ static dim3 thread_index() { return dim3(threadIdx.x, threadIdx.y, threadIdx.z); }
  __device__ static dim3 group_dim() { return dim3(blockDim.x, blockDim.y, blockDim.z); }
  __device__ static dim3 dim_threads() { return group_dim(); }
};
__device__ inline thread_block this_thread_block() { return {}; }

// This lane's aligned run of `size` lanes. A tile cannot span waves.
__device__ inline unsigned long long __tile_lanes(unsigned size) {
  if (size == 0 || size > (unsigned)warpSize || size & (size - 1)) __builtin_trap();
  return ~0ull >> (64 - size) << (__lane_id() & -size);
}

template <unsigned Size, class Parent = void> struct thread_block_tile : thread_group {
  unsigned parent_rank, parent_size;

  __device__ explicit thread_block_tile(const thread_group &parent)
      : thread_group(__tile_lanes(Size)), parent_rank(parent.thread_rank()), parent_size(parent.size()) {}
  __device__ static constexpr unsigned size() { return Size; }
  __device__ static constexpr unsigned num_threads() { return Size; }
  __device__ unsigned thread_rank() const { return __lane_id() % Size; }
  __device__ unsigned meta_group_rank() const { return parent_rank / Size; }
  __device__ unsigned meta_group_size() const { return (parent_size + Size - 1) / Size; }
  template <class T> __device__ T shfl(T value, int rank) const { return __shfl(value, rank, Size); }
  template <class T> __device__ T shfl_up(T value, unsigned by) const { return __shfl_up(value, by, Size); }
  template <class T> __device__ T shfl_down(T value, unsigned by) const { return __shfl_down(value, by, Size); }
  template <class T> __device__ T shfl_xor(T value, unsigned mask) const { return __shfl_xor(value, mask, Size); }
  __device__ unsigned long long ballot(int vote) const { return (__ballot(vote) & lanes) >> (__lane_id() & -Size); }
  __device__ int any(int vote) const { return ballot(vote) != 0; }
  __device__ int all(int vote) const { return ballot(!vote) == 0; }
};
template <unsigned Size> __device__ thread_block_tile<Size> tiled_partition(const thread_group &parent) {
  return thread_block_tile<Size>(parent);
}
__device__ inline thread_group tiled_partition(const thread_group &, unsigned size) { return thread_group(__tile_lanes(size)); }

struct coalesced_group : thread_group {
  using thread_group::thread_group;
  template <class T> __device__ T shfl(T value, unsigned rank) const {
    unsigned long long rest = lanes;
    for (unsigned skipped = 0; skipped < rank % size(); skipped++) rest &= rest - 1;
    return __shfl(value, __builtin_ctzll(rest));
  }
  template <class T> __device__ T shfl_up(T value, unsigned by) const {
    return shfl(value, thread_rank() - (thread_rank() >= by ? by : 0));
  }
  template <class T> __device__ T shfl_down(T value, unsigned by) const {
    return shfl(value, thread_rank() + (thread_rank() + by < size() ? by : 0));
  }
  __device__ int any(int vote) const { return (__ballot(vote) & lanes) != 0; }
  __device__ int all(int vote) const { return !any(!vote); }
};
__device__ inline coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }

struct grid_group {
  __device__ static unsigned num_blocks() { return gridDim.x * gridDim.y * gridDim.z; }
  __device__ static unsigned block_rank() { return (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }
  __device__ static unsigned size() { return num_blocks() * thread_block().size(); }
  __device__ static unsigned num_threads() { return size(); }
  __device__ static unsigned thread_rank() { return block_rank() * thread_block().size() + thread_block().thread_rank(); }
  __device__ static bool is_valid() { return __hiprun_grid_record() != nullptr; }
  __device__ static void sync() { __hiprun_grid_sync(); }
};
__device__ inline grid_group this_grid() { return {}; }

template <class Group> __device__ void sync(const Group &group) { group.sync(); }
template <class Group> __device__ unsigned thread_rank(const Group &group) { return group.thread_rank(); }
template <class Group> __device__ unsigned group_size(const Group &group) { return group.size(); }

template <class T> struct plus { __device__ T operator()(T a, T b) const { return a + b; } };
template <class T> struct less { __device__ T operator()(T a, T b) const { return b < a ? b : a; } };
template <class T> struct greater { __device__ T operator()(T a, T b) const { return a < b ? b : a; } };
template <unsigned Size, class Parent, class T, class Combine>
__device__ T reduce(const thread_block_tile<Size, Parent> &tile, T value, Combine combine) {
  for (unsigned mask = Size / 2; mask; mask /= 2) value = combine(value, tile.shfl_xor(value, mask));
  return value;
}

}
